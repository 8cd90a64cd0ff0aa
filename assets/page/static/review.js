// Shows the server's dialog of changes to agents' files. It resolves to the user's answer, which is "" for none.
export function review(html) {
  const dialog = new DOMParser().parseFromString(html, "text/html").querySelector("dialog");
  document.body.append(dialog);
  dialog.addEventListener("click", ({ target, detail }) => {
    // The second half of a double click on the control that opened the dialog must not answer it.
    if (target.matches("[data-answer]") && detail <= 1) dialog.close(target.dataset.answer);
  });
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue);
    });
  });
}
