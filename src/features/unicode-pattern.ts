/** A pattern that is built when it is first used, as each Unicode class in one would slow every import. */
export function unicodePattern(source: () => string, flags = "u"): () => RegExp {
  let pattern: RegExp | undefined;
  return () => {
    pattern ??= new RegExp(source(), flags);
    return pattern;
  };
}
