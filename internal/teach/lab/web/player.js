import {make} from "./dom.js";

// playerView is a slider over some intervals, which can move by itself.
export function playerView(intervals, onMove) {
  const slider = make("input", {type: "range", min: 0, max: intervals, value: 0, ariaLabel: "Virtual time"});
  const play = make("button", {type: "button", className: "play"}, "Play");
  let timer;
  function stop() {
    timer = clearInterval(timer);
    play.textContent = "Play";
  }
  function advance() {
    const ended = slider.valueAsNumber === intervals;
    slider.value = ended ? 0 : slider.valueAsNumber + 1;
    onMove();
    if (ended || !slider.isConnected) stop();
  }
  play.onclick = () => {
    if (timer) return stop();
    if (slider.valueAsNumber === intervals) slider.value = 0;
    play.textContent = "Pause";
    timer = setInterval(advance, 6000 / intervals);
  };
  slider.oninput = () => { stop(); onMove(); };
  return {slider, view: make("div", {className: "player"}, play, slider)};
}
