// Shrinks an embedded view that is taller than its frame. A transform moves nothing, so this cannot set itself off.
export default function () {
  const view = document.querySelector("[data-testid=stMainBlockContainer]");
  const fit = () => (view.style.transform = `scale(${Math.min(1, innerHeight / view.offsetHeight)})`);
  const observer = new ResizeObserver(fit);
  [view, document.documentElement].forEach((element) => observer.observe(element));
  addEventListener("resize", fit);
  return () => (observer.disconnect(), removeEventListener("resize", fit));
}
