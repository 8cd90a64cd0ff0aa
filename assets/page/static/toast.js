// Says briefly what has just happened.
const toast = document.getElementById("toast");
let timer;

// By default it stays for long enough to be read.
export function announce(words, milliseconds = Math.max(1600, 60 * words.length)) {
  toast.textContent = words;
  clearTimeout(timer);
  timer = setTimeout(() => (toast.textContent = ""), milliseconds);
}
