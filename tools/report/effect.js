// The opening of the page: what the build gains, and from where.

const GAIN_TITLES = { lto: "LTO", pgo: "PGO", allocator: "Allocator and huge pages", ramet: "Ramet's own" };

// `length` is a share of the room for bars.
function part(title, length, text, isGuess) {
  const bar = element("div", { className: isGuess ? "bar guessed" : "bar", style: `width: ${100 * Math.max(0, Math.min(length, 1))}%` });
  return element("div", { className: "part" }, title, element("div", {}, bar), element("span", {}, figure(text, isGuess)));
}

function measuredPanel({ gains, builds: { original, optimized }, clock, noise, notes }) {
  const change = (title, value) => `${title} ${value(original)} \u2192 ${value(optimized)}`;
  const size = (bytes) => (bytes < 2 ** 20 ? `${Math.round(bytes / 1024)} KiB` : `${(bytes / 2 ** 20).toFixed(1)} MiB`);
  const figures = [
    change(clock === "cpu" ? "CPU time" : "Elapsed time", (build) => `${build[`${clock}_seconds`].least.toPrecision(3)} s`),
    `noise ${percent(noise, 1)}`,
    change("peak memory", (build) => size(build.peak_memory_bytes)),
    change("size", (build) => size(build.size_bytes)),
  ];
  const whole = Object.values(gains ?? {}).reduce((sum, gain) => sum + Math.max(Math.log(gain), 0), 0.01);
  const parts = Object.entries(gains ?? {}).map(([key, gain]) => part(element("span", {}, GAIN_TITLES[key]), Math.log(gain) / whole, times(gain)));
  const remarks = [`${figures.join("; ")}.`, ...(gains ? [] : ["ramet optimize --explain splits the gain among its causes."]), ...notes];
  return element("div", {}, element("h2", {}, "Measured"), ...parts, ...remarks.map((text) => element("p", {}, text)));
}

function predictedPanel({ sources, basis, isGuess }) {
  const title = element("h2", {}, `${isGuess ? "Guessed" : "Predicted"}: the run time that specialization saves`);
  const parts = sources.map((source) => part(functionName(source.name), source.share / Math.max(sources[0].share, 0.25), share(source.share), isGuess));
  return element("div", {}, title, ...parts, element("p", {}, data.measurement ? `${data.effect.verdict} ${basis}` : basis));
}

function measuredVerdict({ output, changed, kept, speedup, gains, is_within_noise }) {
  if (output === "changed") return `The optimized build behaves differently (${changed}), so the original was kept.`;
  const own = gains ? `, of which ${times(gains.ramet)} is Ramet's own` : "";
  return `The optimized build is ${times(speedup)} as fast${is_within_noise ? " (within the noise)" : ""}${own}.${kept === "original" ? " The original was kept." : ""}`;
}

function showEffect() {
  const { measurement, effect } = data;
  if (measurement) byId("effect").append(measuredPanel(measurement));
  if (effect) byId("effect").append(predictedPanel(effect));
  byId("verdict").hidden = !measurement && !effect;
  byId("verdict").append(measurement ? measuredVerdict(measurement) : element("span", { className: effect?.isGuess ? "guess" : "" }, effect?.verdict ?? ""));
}
