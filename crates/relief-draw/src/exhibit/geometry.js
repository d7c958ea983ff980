"use strict";
// Vectors, quaternions as [x, y, z, w], the meshes' varints, and picking.

const plus = (a, b, times = 1) => a.map((value, axis) => value + b[axis] * times);
const dot = (a, b) => a.reduce((sum, value, axis) => sum + value * b[axis], 0);
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
const unit = (a) => a.map((value) => value / Math.hypot(...a));
const mix = (a, b, share) => plus(a, plus(b, a, -1), share);
const inverse = ([x, y, z, w]) => [-x, -y, -z, w];

function turned(quaternion, vector) {
  const twice = cross(quaternion, vector).map((value) => 2 * value);
  return plus(plus(vector, twice, quaternion[3]), cross(quaternion, twice));
}

/** The turn by `b`, and then by `a`. */
function product(a, b) {
  return unit([...plus(plus(cross(a, b), b, a[3]), a, b[3]), a[3] * b[3] - dot(a.slice(0, 3), b)]);
}

function mixTurns(a, b, share) {
  return unit(mix(a, dot(a, b) < 0 ? b.map((value) => -value) : b, share));
}

/** A part's shift and turn at a time. */
function poseAt(part, times, time) {
  const later = times.findIndex((other) => other > time);
  const next = part.poses.length === 1 || later < 0 ? part.poses.length - 1 : later;
  const last = later < 0 ? next : Math.max(next - 1, 0);
  const share = next > last ? (time - times[last]) / (times[next] - times[last]) : 0;
  const [from, to] = [part.poses[last], part.poses[next]];
  return { shift: mix(from.slice(0, 3), to.slice(0, 3), share), turn: mixTurns(from.slice(3), to.slice(3), share) };
}

/** Gives each part its faces, positions, normals and values. The format is described in encode.rs. */
async function decodeMeshes(scene, base64) {
  const text = atob(base64);
  const deflated = new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
  const stream = new Blob([deflated]).stream().pipeThrough(new DecompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  let at = 0;
  const varint = () => {
    let number = 0;
    for (let weight = 1; ; weight *= 128) {
      number += (bytes[at] & 127) * weight;
      if (!(bytes[at++] & 128)) return number;
    }
  };
  const signed = (zigzag) => (zigzag % 2 ? -(zigzag + 1) / 2 : zigzag / 2);
  for (const part of scene.parts) {
    if ("copyOf" in part) {
      Object.assign(part, { ...scene.parts[part.copyOf], ...part });
      continue;
    }
    let used = 0;
    part.faces = new Uint32Array(3 * part.faceCount).map(() => {
      const ago = varint();
      return ago ? used - ago : used++;
    });
    part.positions = new Float32Array(3 * part.vertexCount);
    for (let axis = 0; axis < 3; axis++) {
      for (let vertex = 0, steps = 0; vertex < part.vertexCount; vertex++) {
        steps += signed(varint());
        part.positions[3 * vertex + axis] = steps * part.step;
      }
    }
    // Each vertex has its value and 1, or two zeros, so that a blend of both can be divided by the second.
    part.values = scene.scales.slice(0, part.valueCount).map((scale) => {
      const values = new Float32Array(2 * part.vertexCount);
      for (let vertex = 0, steps = 0; vertex < part.vertexCount; vertex++) {
        const code = varint();
        if (!code) continue;
        steps += signed(code - 1);
        values[2 * vertex] = steps * scale.step;
        values[2 * vertex + 1] = 1;
      }
      return values;
    });
    part.normals = vertexNormals(part, vertexNormals(part));
  }
}

/** The cosine of the crease angle: shading is smooth across a scan's facets, but not around a machined edge. */
const CREASE = 0.88;

/** Each vertex's sum of its faces' normals or, given those sums, of only the faces within the crease angle of them. */
function vertexNormals({ faces, positions, step }, sums) {
  const normals = new Float32Array(positions.length);
  const face = [0, 0, 0];
  for (let corner = 0; corner < faces.length; corner += 3) {
    const [a, b, c] = [3 * faces[corner], 3 * faces[corner + 1], 3 * faces[corner + 2]];
    for (let axis = 0; axis < 3; axis++) {
      const [u, v] = [(axis + 1) % 3, (axis + 2) % 3];
      const area = (positions[b + u] - positions[a + u]) * (positions[c + v] - positions[a + v])
        - (positions[b + v] - positions[a + v]) * (positions[c + u] - positions[a + u]);
      face[axis] = area / step / step;
    }
    for (const vertex of [a, b, c]) {
      const sum = sums && [sums[vertex], sums[vertex + 1], sums[vertex + 2]];
      if (sum && dot(sum, face) <= CREASE * Math.sqrt(dot(sum, sum) * dot(face, face))) continue;
      for (let axis = 0; axis < 3; axis++) normals[vertex + axis] += face[axis];
    }
  }
  return normals;
}

/**
 * Where the line through `point` along the eye's axis first meets a part, below the height `ceiling` over that point.
 * `axes` are the eye's right, up and back. All are in the part's own coordinates. Gives the height, the face's
 * vertices and their weights, or null.
 */
function firstHit({ faces, positions }, point, axes, ceiling) {
  const [xs, ys, heights] = axes.map(([x, y, z]) => {
    const start = dot(point, [x, y, z]);
    const along = (at) => positions[at] * x + positions[at + 1] * y + positions[at + 2] * z - start;
    return new Float32Array(positions.length / 3).map((_, vertex) => along(3 * vertex));
  });
  let hit = null;
  for (let corner = 0; corner < faces.length; corner += 3) {
    const a = faces[corner];
    const b = faces[corner + 1];
    const c = faces[corner + 2];
    if (xs[a] * xs[b] > 0 && xs[a] * xs[c] > 0) continue;
    const areas = [xs[b] * ys[c] - ys[b] * xs[c], xs[c] * ys[a] - ys[c] * xs[a], xs[a] * ys[b] - ys[a] * xs[b]];
    const weights = areas.map((area) => area / (areas[0] + areas[1] + areas[2]));
    const height = dot(weights, [heights[a], heights[b], heights[c]]);
    if (weights.every((weight) => weight >= 0) && height <= ceiling && (!hit || height > hit.height)) {
      hit = { height, vertices: [a, b, c], weights };
    }
  }
  return hit;
}
