// A checksum of staged rows for each class, which does not depend on their order or on how they are cut into chunks.
// It tells whether a stream yields the same rows on every pass.

import { zeros } from "./lanes";
import { Word } from "./protocol";
import { firstEntry } from "./sparse";
import { isSparse, word } from "./task";

const ODD: u64 = ((<u64>0x9e3779b9) << 32) | 0x7f4a7c15;

function mix(bits: u64): u64 {
  const product = (bits ^ (bits >> 32)) * ODD;
  return (product ^ (product >> 29)) * ODD;
}

// Each step is one to one, so that any single change shows.
function hashBytes(at: usize, bytes: usize): u64 {
  const end = at + bytes;
  let sums = zeros();
  for (; at + 16 <= end; at += 16) {
    sums = i64x2.add(v128.or(i64x2.shl(sums, 7), i64x2.shr_u(sums, 57)), v128.load(at));
  }
  let hash = mix(i64x2.extract_lane(sums, 0)) + i64x2.extract_lane(sums, 1);
  for (; at < end; at += 4) hash = rotl<u64>(hash, 23) * ODD + load<u32>(at);
  return mix(hash);
}

/** Writes one 32-bit sum for each class. Needs the rows as they were staged, before they are packed. */
export function writeChecksums<T>(task: usize): void {
  const out = word(task, Word.Checksums);
  const stride = word(task, Word.Columns) * word(task, Word.StagedBytes);
  for (let code: usize = 0; code < word(task, Word.Classes); code++) store<u32>(out + code * 4, 0);
  for (let row: usize = 0; row < word(task, Word.Rows); row++) {
    let hash: u64 = 0;
    if (isSparse(task)) {
      const first = firstEntry<T>(task, row * sizeof<T>());
      // Values are hashed as float64, because a sparse chunk is staged in the precision of the moment.
      for (let entry = first; entry < firstEntry<T>(task, (row + 1) * sizeof<T>()); entry++) {
        const value = reinterpret<u64>(<f64>load<T>(word(task, Word.Values) + entry * sizeof<T>()));
        hash = rotl<u64>(hash, 23) * ODD + (value ^ load<u32>(word(task, Word.Indices) + entry * 4));
      }
      hash = mix(hash);
    } else {
      hash = hashBytes(word(task, Word.StagedRows) + row * stride, stride);
    }
    const sum = out + <usize>load<u16>(word(task, Word.Codes) + row * 2) * 4;
    store<u32>(sum, load<u32>(sum) + <u32>(hash >> 32));
  }
}
