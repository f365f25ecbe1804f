import {byId} from "./dom.js";

const slider = () => byId("inside").querySelector("input[type=range]");

// placeOnPage is how far the student has scrolled, and the moment of the run at which the machine is shown.
export const placeOnPage = () => ({top: scrollY, moment: slider()?.value});

// returnTo scrolls as the pictures and the pins make the page long enough, unless the student has moved first.
export async function returnTo(place, signal) {
  if (signal.aborted) return;
  if (slider() && place.moment) {
    slider().value = place.moment;
    slider().dispatchEvent(new Event("input"));
  }
  for (let top = 0, isLast = false; !signal.aborted && Math.abs(scrollY - top) < 1;) {
    const isGrowing = document.querySelector("#pins [aria-busy=true]") || [...document.images].some(image => !image.complete);
    scrollTo(0, place.top);
    top = scrollY;
    if (isLast) return;
    isLast = !isGrowing;
    await new Promise(resolve => requestAnimationFrame(() => setTimeout(resolve)));
  }
}
