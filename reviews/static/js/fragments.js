// What every page shares: menus close when they are left, and a fragment that fails says so.

function closeMenus(except) {
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (!menu.contains(except)) menu.open = false;
  }
}
document.addEventListener("click", (event) => closeMenus(event.target));
document.addEventListener("keydown", (event) => event.key === "Escape" && closeMenus(null));

for (const failure of ["htmx:responseError", "htmx:sendError"]) {
  document.addEventListener(failure, ({ detail: { target, xhr } }) => {
    const answer = new DOMParser().parseFromString(xhr.responseText, "text/html");
    const banner = document.createElement("p");
    banner.className = "banner error";
    banner.dataset.failure = "";
    banner.textContent = answer.querySelector("[data-refusal]")?.textContent ?? "The server did not answer.";
    target.querySelector("[data-failure]")?.remove();
    target.prepend(banner);
  });
}
