/** A warning or a reason is read by both the owner and the model. This adds a part that only the model reads. */
export const withAdvice = (fact: string, advice: string): string => `${fact} [Next: ${advice}]`;

/** A stranger's text, in its marks, is left whole. */
export const withoutAdvice = (text: string): string => text.replace(/(«[^»]*»)| \[Next: [^«»[\]]*\]/g, "$1");
