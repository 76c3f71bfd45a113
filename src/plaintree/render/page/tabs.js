// Tabs, by mouse and by the arrow keys.

function openTab(chosen) {
  for (const tab of chosen.parentNode.children) {
    tab.setAttribute("aria-selected", tab === chosen);
    tab.tabIndex = tab === chosen ? 0 : -1;
    byId(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
  }
}

document.addEventListener("keydown", ({ key, target }) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
  if (!step || !target.matches("[role=tab]")) return;
  const tabs = [...target.parentNode.children].filter((tab) => !tab.hidden);
  const next = tabs.at((tabs.indexOf(target) + step) % tabs.length);
  next.click();
  next.focus();
});
