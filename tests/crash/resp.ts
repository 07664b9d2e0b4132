/** Just enough of Redis's protocol, versions 2 and 3, to tell where one frame ends and the next begins. */

const SIZED = '$!=';
const ITEMS_PER_COUNT = { '*': 1, '~': 1, '>': 1, '%': 2 };

/** The frame at `start` as `{ end, strings }`, or null if part of it is still to come. */
function readFrame(bytes, start) {
  const lineEnd = bytes.indexOf('\r\n', start);
  if (lineEnd < 0) return null;
  const type = String.fromCharCode(bytes[start]);
  const count = Number(bytes.toString('latin1', start + 1, lineEnd));
  let end = lineEnd + 2;
  if (SIZED.includes(type) && count >= 0) {
    return end + count + 2 > bytes.length
      ? null
      : { end: end + count + 2, strings: [bytes.subarray(end, end + count)] };
  }
  const strings = [];
  for (let left = count * (ITEMS_PER_COUNT[type] ?? 0); left > 0; left--) {
    const item = readFrame(bytes, end);
    if (!item) return null;
    strings.push(...item.strings);
    end = item.end;
  }
  return { end, strings };
}

/** Calls `listener` with the bytes of each frame that arrives, and with the strings in it. */
export function onFrame(socket, listener) {
  let pending = Buffer.alloc(0);
  socket.on('data', (chunk) => {
    pending = Buffer.concat([pending, chunk]);
    for (let frame = readFrame(pending, 0); frame; frame = readFrame(pending, 0)) {
      listener(pending.subarray(0, frame.end), frame.strings);
      pending = pending.subarray(frame.end);
    }
  });
}
