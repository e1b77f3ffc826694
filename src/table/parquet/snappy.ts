// Measurements seldom compress, and Snappy then writes a page as a few long literals. Its decoders copy those a byte
// at a time. https://github.com/google/snappy/blob/main/format_description.txt

/** The literals of a page of `size` bytes, if it is nothing else. */
export function findLiterals(page: Uint8Array, size: number): Uint8Array[] | undefined {
  const literals: Uint8Array[] = [];
  // The page starts with its size, in seven bits a byte.
  let at = page.findIndex((byte) => byte < 128) + 1;
  let rest = size;
  while (at < page.length) {
    const tag = page[at++];
    if ((tag & 3) !== 0) return undefined;
    // From 60 on, the tag says how many bytes the length takes.
    const lengthBytes = page.subarray(at, at + Math.max((tag >> 2) - 59, 0));
    const length =
      1 + (lengthBytes.length > 0 ? lengthBytes.reduceRight((sum, byte) => 256 * sum + byte) : tag >> 2);
    at += lengthBytes.length + length;
    rest -= length;
    literals.push(page.subarray(at - length, at));
  }
  return at === page.length && rest === 0 ? literals : undefined;
}
