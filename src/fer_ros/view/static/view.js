"use strict";

const byId = (id) => document.getElementById(id);
const colour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);

// Children are nodes or text, never markup: speech and messages come from users and other nodes.
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function faceCard(face) {
  const distance = face.distance ? ` · ${face.distance.toFixed(2)} m` : "";
  const rows = Object.entries(face.scores).map(([label, score]) => {
    const percent = `${Math.round(100 * score)}%`;
    const bar = element("span", "bar");
    bar.style.setProperty("--share", percent);
    return element("div", "score", element("span", "", label), bar, element("span", "", percent));
  });
  return element("div", face.polarity, element("h3", "", `#${face.id} ${face.label}${distance}`), ...rows);
}

function responseItem(response) {
  const parts = [response.speech && `“${response.speech}”`, response.gesture].filter(Boolean);
  const why = element("small", "", `${Math.round(response.age)} s ago: ${response.reason}`);
  const item = element("li", "", parts.join(" · "), why);
  if (response.light) {
    item.style.setProperty("--tone", `rgb(${response.light.map((part) => 255 * part)})`);
  }
  return item;
}

function healthItem([node, status]) {
  const values = Object.entries(status.values).map(([key, value]) => `${key}: ${value}`);
  return element("li", `level-${status.level}`, `${node}: ${status.message}`, element("small", "", values.join(" · ")));
}

function drawTimeline({ timeline, timeline_seconds: seconds }) {
  const { width, height } = byId("timeline");
  const pen = byId("timeline").getContext("2d");
  const left = 120, middle = (height - 30) / 2, reach = middle - 6;
  const xOf = (age) => width - (age / seconds) * (width - left);
  pen.clearRect(0, 0, width, height);
  pen.font = "22px system-ui, sans-serif";
  pen.fillStyle = colour("faint");
  pen.fillText("positive", 0, 22);
  pen.fillText("neutral", 0, middle + 7);
  pen.fillText("negative", 0, 2 * middle - 8);
  pen.fillText(`${seconds} s ago`, left, height - 4);
  pen.fillText("now", width - 46, height - 4);
  pen.fillStyle = colour("line");
  pen.fillRect(left, middle - 1, width - left, 2);
  const tones = Object.fromEntries(["positive", "negative", "neutral"].map((name) => [name, colour(name)]));
  timeline.forEach((point, index) => {
    if (!point.face || point.age > seconds) return;
    const lasted = Math.min(point.age - (timeline[index + 1]?.age ?? 0), 0.5);
    const rise = point.valence * reach;
    pen.fillStyle = tones[point.polarity];
    pen.fillRect(xOf(point.age), middle - Math.max(rise, 0) - 2, width - xOf(lasted) + 1, Math.abs(rise) + 4);
  });
}

function showState(state) {
  const perception = Object.values(state.health).find((status) => status.values.processing_ms)?.values;
  byId("summary").textContent = perception
    ? `${perception.rate_hz} frames/s · recognition takes ${perception.processing_ms} ms`
    : "Perception is not running.";
  byId("faces").replaceChildren(...state.faces.map(faceCard));
  byId("responses").replaceChildren(...state.responses.map(responseItem));
  byId("health").replaceChildren(...Object.entries(state.health).map(healthItem));
  drawTimeline(state);
}

function showPicture(picture) {
  const video = byId("video");
  video.hidden = !picture;
  byId("no-video").hidden = Boolean(picture);
  if (!picture) return;
  [video.width, video.height] = [picture.width, picture.height];
  video.getContext("2d").drawImage(picture, 0, 0);
  picture.close();
}

function showDisconnected() {
  showState({ faces: [], responses: [], health: {}, timeline: [], timeline_seconds: 30 });
  byId("summary").textContent = "No connection to the robot. Trying again…";
}

// Asks for the next only when the last is shown, so a slow link sees fewer frames, not older ones.
async function poll(path, pause, show, fail) {
  for (;;) {
    try {
      if (!document.hidden) await show(await fetch(path, { signal: AbortSignal.timeout(5000) }));
    } catch {
      fail();
    }
    await new Promise((resume) => setTimeout(resume, pause));
  }
}

poll("state.json", 150, async (reply) => showState(await reply.json()), showDisconnected);
poll(
  "frame.jpg",
  40,
  async (reply) => showPicture(reply.status === 200 && (await createImageBitmap(await reply.blob()))),
  () => showPicture(null),
);
