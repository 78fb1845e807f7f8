// A request as the fragment of a link: JSON, deflated, in URL-safe Base64. A browser never sends a fragment.

const PREFIX = "#1.";
const LARGEST = 1 << 20; // bytes once inflated

export async function toFragment(request) {
  const stream = new Blob([JSON.stringify(request)]).stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return PREFIX + base64.replace(/\+/g, "-").replace(/\//g, "_").replace(/=/g, "");
}

// Throws if the fragment is damaged.
export async function fromFragment(fragment) {
  if (!fragment.startsWith(PREFIX)) throw new Error("not one of our links");
  const binary = atob(fragment.slice(PREFIX.length).replace(/-/g, "+").replace(/_/g, "/"));
  const bytes = Uint8Array.from(binary, (character) => character.charCodeAt(0));
  const reader = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")).getReader();
  const chunks = [];
  let size = 0;
  for (let step = await reader.read(); !step.done; step = await reader.read()) {
    size += step.value.length;
    if (size > LARGEST) throw new Error("too large");
    chunks.push(step.value);
  }
  return JSON.parse(await new Blob(chunks).text());
}
