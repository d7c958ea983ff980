// Draws the parts with WebGL 2, in a parallel view. Values are blended across a face before they become colours, so
// the edges of bands are sharp.

const VERTEX_SHADER = `#version 300 es
in vec3 position;
in vec3 normal;
in vec2 value;
uniform mat3 turn;
uniform vec3 shift;
uniform vec3 extent;
out vec3 seen;
out vec3 smoothNormal;
centroid out vec2 weighted;
void main() {
  seen = (turn * position + shift) / extent.y;
  smoothNormal = turn * normal / max(length(normal), 1e-20);
  weighted = value;
  gl_Position = vec4(seen * extent.y / extent * vec3(1, 1, -1), 1);
}`;

const FRAGMENT_SHADER = `#version 300 es
precision highp float;
in vec3 seen;
in vec3 smoothNormal;
centroid in vec2 weighted;
uniform vec3 plain;
uniform vec2 stops[8];
uniform int stopCount;
uniform sampler2D ramp;
uniform float ceiling;
uniform bool isGlass;
uniform bool isGhosted;
out vec4 color;
void main() {
  vec3 normal = normalize(cross(normalize(dFdx(seen)), normalize(dFdy(seen))));
  if (seen.z > ceiling) discard;
  float agreement = dot(normalize(smoothNormal), normal);
  if (abs(agreement) > ${CREASE} && length(smoothNormal) > 0.9) normal = normalize(smoothNormal) * sign(agreement);
  vec3 paint = plain;
  if (weighted.y > 0.5) {
    float value = weighted.x / weighted.y;
    float share = 0.0;
    for (int next = 1; next < stopCount; next++) {
      vec2 span = stops[next] - stops[next - 1];
      share += span.x * clamp((value - stops[next - 1].y) / max(span.y, 1e-30), 0.0, 1.0);
    }
    paint = textureLod(ramp, vec2(share, 0.5), 0.0).rgb;
  }
  float light = 0.5 + 0.16 * normal.z + 0.38 * max(dot(normal, vec3(-0.38, 0.46, 0.8)), 0.0);
  if (isGlass && isGhosted) color = vec4(plain * light * 0.92, 0.17 + 0.25 * pow(1.0 - min(abs(normal.z), 1.0), 3.0));
  else if (isGlass) color = vec4(plain * 0.9, 0.03 + 0.35 * pow(1.0 - min(abs(normal.z), 1.0), 3.0));
  else color = vec4(paint * light * (gl_FrontFacing ? 1.0 : 0.7), 1);
}`;

function scaleColors(scale) {
  const channels = scale.colors.match(/../g).map((hex) => parseInt(hex, 16));
  const pixels = new Uint8ClampedArray(channels.length / 3 * 4);
  const level = (_, at) => (at % 4 === 3 ? 255 : channels[3 * (at >> 2) + (at % 4)]);
  return new ImageData(pixels.map(level), pixels.length / 4);
}

class Painter {
  constructor(gl, scene) {
    this.gl = gl;
    this.scene = scene;
    this.program = gl.createProgram();
    for (const [kind, source] of [[gl.VERTEX_SHADER, VERTEX_SHADER], [gl.FRAGMENT_SHADER, FRAGMENT_SHADER]]) {
      const shader = gl.createShader(kind);
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(this.program, shader);
    }
    gl.linkProgram(this.program);
    gl.useProgram(this.program);
    const upload = (data, target = gl.ARRAY_BUFFER) => {
      const buffer = gl.createBuffer();
      gl.bindBuffer(target, buffer);
      gl.bufferData(target, data, gl.STATIC_DRAW);
      return buffer;
    };
    gl.uniform1i(this.uniform("isGhosted"), scene.isGhosted);
    // Copies of a mesh share its faces.
    this.buffers = new Map(scene.parts.filter((part) => !("copyOf" in part)).map((part) => [part.faces, {
      faces: upload(part.faces, gl.ELEMENT_ARRAY_BUFFER),
      positions: upload(part.positions),
      normals: upload(part.normals),
      values: part.values.map((values) => upload(values)),
    }]));
    gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, gl.NEAREST);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_S, gl.CLAMP_TO_EDGE);
    gl.enable(gl.DEPTH_TEST);
    gl.enable(gl.BLEND);
    gl.blendFuncSeparate(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA, gl.ZERO, gl.ONE);
  }

  uniform(name) {
    return this.gl.getUniformLocation(this.program, name);
  }

  showLayer(layer) {
    const { gl } = this;
    const scale = this.scene.scales[layer];
    this.layer = layer;
    if (!scale) return;
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, scaleColors(scale));
    gl.uniform2fv(this.uniform("stops"), scale.stops.flat());
    gl.uniform1i(this.uniform("stopCount"), scale.stops.length);
  }

  /** `extent` is half the view's width, height and depth. Nothing is drawn more than `ceiling` before its centre. */
  draw(camera, extent, ceiling, time) {
    const { gl } = this;
    gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
    gl.depthMask(true);
    gl.clearColor(1, 1, 1, 1);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    gl.uniform3fv(this.uniform("extent"), extent);
    gl.uniform1f(this.uniform("ceiling"), ceiling / extent[1]);
    for (const look of ["solid", "glass"]) {
      gl.depthMask(look === "solid");
      gl.uniform1i(this.uniform("isGlass"), look === "glass");
      this.scene.parts.filter((part) => part.look === look).forEach((part) => this.drawPart(part, camera, time));
    }
  }

  drawPart(part, camera, time) {
    const { gl } = this;
    const { shift, turn } = poseAt(part, this.scene.times, time);
    const toEye = inverse(camera.orientation);
    const columns = [[1, 0, 0], [0, 1, 0], [0, 0, 1]].flatMap((axis) => turned(toEye, turned(turn, axis)));
    gl.uniformMatrix3fv(this.uniform("turn"), false, columns);
    gl.uniform3fv(this.uniform("shift"), turned(toEye, plus(shift, camera.center, -1)));
    gl.uniform3fv(this.uniform("plain"), part.color.map((level) => level / 255));
    const { faces, positions, normals, values } = this.buffers.get(part.faces);
    const attributes = [["position", positions, 3], ["normal", normals, 3], ["value", values[this.layer], 2]];
    for (const [name, buffer, size] of attributes) {
      const location = gl.getAttribLocation(this.program, name);
      if (!buffer) {
        gl.disableVertexAttribArray(location);
        continue;
      }
      gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
      gl.enableVertexAttribArray(location);
      gl.vertexAttribPointer(location, size, gl.FLOAT, false, 0, 0);
    }
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, faces);
    gl.drawElements(gl.TRIANGLES, part.faces.length, gl.UNSIGNED_INT, 0);
  }
}
