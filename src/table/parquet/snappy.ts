// Measurements seldom compress, so that Snappy writes a page of them as long literals and a few chance copies. The
// library's decoder moves a byte at a time: it is quicker than this one on other pages, and far slower on these.
// https://github.com/google/snappy/blob/main/format_description.txt

export function isMostlyLiterals(page: Uint8Array, size: number): boolean {
  return page.length >= 0.98 * size;
}

/** Fills `out`, whose length is that of the whole page. */
export function decompressSnappy(page: Uint8Array, out: Uint8Array): Uint8Array {
  // The page starts with that length, in seven bits a byte.
  let at = page.findIndex((byte) => byte < 128) + 1;
  let done = 0;
  function readNumber(byteCount: number): number {
    let number = 0;
    for (let byte = 0, unit = 1; byte < byteCount; byte++, unit *= 256) number += page[at++] * unit;
    return number;
  }
  while (at < page.length) {
    const tag = page[at++];
    const kind = tag & 3;
    const high = tag >> 2;
    if (kind === 0) {
      const length = 1 + (high < 60 ? high : readNumber(high - 59));
      if (!(at + length <= page.length && done + length <= out.length)) throw damaged();
      out.set(page.subarray(at, at + length), done);
      at += length;
      done += length;
    } else {
      const end = done + (kind === 1 ? 4 + (high & 7) : 1 + high);
      const distance = kind === 1 ? 256 * (high >> 3) + readNumber(1) : readNumber(kind === 2 ? 2 : 4);
      if (!(distance > 0 && distance <= done && end <= out.length)) throw damaged();
      for (; done < end; done++) out[done] = out[done - distance];
    }
  }
  if (done < out.length) throw damaged();
  return out;
}

function damaged(): Error {
  return new Error("a page of Snappy is damaged");
}
