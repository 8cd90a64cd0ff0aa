// Says briefly what has just happened.
const toast = document.getElementById("toast");
let timer;

export function announce(words, milliseconds = 1600) {
  toast.textContent = words;
  clearTimeout(timer);
  timer = setTimeout(() => (toast.textContent = ""), milliseconds);
}
