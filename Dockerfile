FROM node:22-bookworm-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
COPY test/support/surfpool-package test/support/surfpool-package
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY LICENSE ./
COPY schemas schemas
COPY scripts scripts
COPY tsconfig.json ./
COPY src src
RUN node scripts/build.js && npm prune --omit=dev --ignore-scripts --no-audit --no-fund

FROM node:22-bookworm-slim
WORKDIR /app
COPY --from=build /app/package.json /app/LICENSE ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/schemas schemas
COPY --from=build /app/dist dist
RUN chmod +x dist/server.js && ln -s /app/dist/server.js /usr/local/bin/purser \
    && install -d -m 700 -o node -g node /data
ENV PURSER_HOME=/data PURSER_OPEN_BROWSER=false
# The image's user "node".
USER 1000:1000
VOLUME /data
EXPOSE 3000
HEALTHCHECK CMD ["node", "-e", "fetch('http://127.0.0.1:3000/healthz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["purser"]
CMD ["http", "--host", "0.0.0.0"]
