(() => {
  const { shapes, box, colours, travel } = JSON.parse(document.getElementById("ground").textContent);
  const FILLS = { water: "#cfe3f3", park: "#e1efdc" };
  for (const map of document.querySelectorAll(".day-map")) {
    const [canvas, button, slider, clock] = ["canvas", "button", "input", "output"].map((tag) => map.querySelector(tag));
    const tracks = JSON.parse(map.dataset.tracks), pen = canvas.getContext("2d");
    const scale = 0.94 * Math.min(canvas.width / (box[2] - box[0] + 1), canvas.height / (box[3] - box[1] + 1));
    const at = (x, y) => [canvas.width / 2 + scale * (x - (box[0] + box[2]) / 2), canvas.height / 2 - scale * (y - (box[1] + box[3]) / 2)];

    for (const [kind, rank, points] of shapes) {
      pen.beginPath();
      for (let i = 0; i < points.length; i += 2) pen.lineTo(...at(points[i], points[i + 1]));
      Object.assign(pen, { fillStyle: FILLS[kind], strokeStyle: rank < 4 ? "#b4bbc6" : "#d9dde3", lineWidth: rank < 4 ? 3 : 1.5 });
      kind in FILLS ? pen.fill() : pen.stroke();
    }
    const ground = pen.getImageData(0, 0, canvas.width, canvas.height);

    const draw = () => {
      const minute = Number(slider.value);
      clock.textContent = [Math.floor(minute / 60 + 4) % 24, minute % 60].map((n) => String(n).padStart(2, "0")).join(":");
      pen.putImageData(ground, 0, 0);
      tracks.forEach((track, person) => {
        let i = 0;
        while (i + 4 < track.length && track[i + 4] <= minute) i += 4;
        const [began, activity, x, y, ends = began, , toX = x, toY = y] = track.slice(i, i + 8);
        const done = activity === travel && ends > began ? (minute - began) / (ends - began) : 0;
        const [left, top] = at(x + done * (toX - x), y + done * (toY - y));
        // People at one place are scattered a little, so that a crowd shows.
        const spread = 7 * Math.sqrt((person % 13) / 12);
        pen.beginPath();
        pen.arc(left + spread * Math.cos(person * 2.4), top + spread * Math.sin(person * 2.4), 4, 0, 7);
        pen.fillStyle = colours[activity];
        pen.fill();
      });
    };
    let playing = null;
    button.onclick = () => {
      playing = playing ? clearInterval(playing) : setInterval(() => { slider.value = (Number(slider.value) + 5) % 1440; draw(); }, 60);
      button.textContent = playing ? "Pause" : "Play";
    };
    slider.oninput = draw;
    draw();
  }
})();
