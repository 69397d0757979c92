// A box that scrolls sideways must take the keyboard's focus, also once its fold is opened.
addEventListener("load", async () => {
  await window.MathJax?.startup?.promise;
  const watcher = new ResizeObserver(changes => {
    for (const {target} of changes) target.tabIndex = target.scrollWidth > target.clientWidth ? 0 : -1;
  });
  const boxes = "div.math mjx-container, pre, .text_html, .pst-scrollable-table-container";
  for (const box of document.querySelectorAll(`article :is(${boxes})`)) watcher.observe(box);
});
