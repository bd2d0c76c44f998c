// Sends a file to the served folder.
import { API, call } from "./api.js";

const LARGEST_CONVERTED = 100e6;
const CONVERTED = "The file was not in UTF-8, so it was read as Excel saves it in the West. Check its accents.";

// Returns the `path` for a study to name, and a `note` if the file had to be converted.
export async function upload(file) {
  const converted = await asUtf8(file);
  const path = await call(`${API}/files/${encodeURIComponent(file.name)}`, converted ?? file, "PUT");
  return { path, note: converted && CONVERTED };
}

// A text file in UTF-8, or null if it needs no converting.
async function asUtf8(file) {
  if (!/\.(csv|tsv|txt)$/i.test(file.name) || file.size > LARGEST_CONVERTED) return null;
  const bytes = new Uint8Array(await file.arrayBuffer());
  try {
    new TextDecoder("utf-8", { fatal: true }).decode(bytes);
    return null;
  } catch {
    const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.slice(0, 2).join()] ?? "windows-1252";
    return new File([new TextDecoder(encoding).decode(bytes)], file.name);
  }
}
