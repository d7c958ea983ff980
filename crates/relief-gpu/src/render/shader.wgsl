// Every way of drawing. `View` and `Instance` are explained in uniforms.rs. Matrices hold rows, so vectors stand left.

struct View {
    clip: mat4x4f,
    shadow: mat4x4f,
    rays: mat3x4f,
    eye: vec4f,
    light: vec4f,
    section: vec4f,
    map_rows: mat3x4f,
    map_size: vec4f,
    ramp: vec4f,
    extra: vec4f,
    open_sky: vec4u,
}

@group(0) @binding(0) var<uniform> view: View;
@group(1) @binding(0) var shadows: texture_depth_2d;
@group(1) @binding(1) var comparison: sampler_comparison;
@group(1) @binding(2) var map: texture_2d<f32>;
@group(1) @binding(3) var ramp: texture_2d<f32>;
@group(2) @binding(0) var image: texture_2d<f32>;
@group(2) @binding(1) var smoothly: sampler;

// Linear colours.
const HORIZON = vec3f(0.66, 0.76, 0.86);
const ZENITH = vec3f(0.07, 0.22, 0.62);

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec4f,
    @location(2) color: vec4f,
    @location(3) uv: vec2f,
}

struct Instance {
    @location(4) x: vec4f,
    @location(5) y: vec4f,
    @location(6) z: vec4f,
    @location(7) tint: vec4f,
    @location(8) bend: vec4f,
    @location(9) foot: vec4f,
}

struct Point {
    // Invariant, because a face that is drawn twice must get the same depth.
    @builtin(position) @invariant pixel: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) color: vec4f,
    // The texture's coordinates, and 1 if it glows.
    @location(3) uv: vec3f,
}

fn placed(vertex: Vertex, instance: Instance) -> Point {
    var position = vec4f(vertex.position, 1.0) * mat3x4f(instance.x, instance.y, instance.z);
    // The quadratic Bézier lattice whose top layer alone has moved.
    let share = (position.z - instance.foot.x) * instance.bend.w;
    position += instance.bend.xyz * share * share;
    // Normals go by the cofactors, which keeps them square to an unevenly scaled face.
    let x = instance.x.xyz;
    let y = instance.y.xyz;
    let z = instance.z.xyz;
    let normal = vertex.normal.xyz * mat3x3f(cross(y, z), cross(z, x), cross(x, y));
    var color = pow(vertex.color.rgb, vec3f(2.2)) * instance.tint.rgb;
    if instance.tint.w > 1.5 {
        color = vec3f(0.62, 0.05, 0.16) * (0.25 + color.g);
    }
    let uv = vec3f(vertex.uv, f32(instance.tint.w == 1.0));
    return Point(vec4f(position, 1.0) * view.clip, position, normalize(normal), vec4f(color, vertex.color.a), uv);
}

@vertex
fn place(vertex: Vertex, instance: Instance) -> Point {
    return placed(vertex, instance);
}

@vertex
fn place_wire(vertex: Vertex, instance: Instance) -> Point {
    var point = placed(vertex, instance);
    point.pixel.z *= 1.002;
    return point;
}

fn encoded(color: vec3f, opacity: f32) -> vec4f {
    return vec4f(pow(max(color, vec3f(0.0)), vec3f(1.0 / 2.2)), opacity);
}

fn is_cut_away(point: Point) -> bool {
    return dot(view.section, vec4f(point.position, 1.0)) < 0.0;
}

// The unit normal on the side that the eye sees.
fn seen_normal(point: Point, is_front: bool) -> vec3f {
    return normalize(point.normal) * select(-1.0, 1.0, is_front);
}

// Models in a studio

fn studio_light(point: Point, is_front: bool, color: vec3f) -> vec3f {
    let normal = seen_normal(point, is_front);
    let to_eye = normalize(view.eye.xyz - point.position);
    let gleam = pow(max(dot(normal, normalize(to_eye + view.light.xyz)), 0.0), 48.0);
    let light = 0.1 + 0.72 * max(dot(normal, view.light.xyz), 0.0) + 0.24 * abs(dot(normal, to_eye));
    // Through a section, the inside of a part looks darker than its outside.
    let is_inside = !is_front && any(view.section.xyz != vec3f(0.0));
    return (color * mix(light, 1.0, point.uv.z) + 0.05 * gleam) * select(1.0, 0.3, is_inside);
}

@fragment
fn studio(point: Point, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    if is_cut_away(point) {
        discard;
    }
    return encoded(studio_light(point, is_front, point.color.rgb), point.color.a);
}

@fragment
fn studio_texture(point: Point, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let color = point.color * textureSample(image, smoothly, point.uv.xy);
    if is_cut_away(point) || color.a < 0.4 * point.color.a {
        discard;
    }
    return encoded(studio_light(point, is_front, color.rgb), point.color.a);
}

@fragment
fn ghost(point: Point) -> @location(0) vec4f {
    if is_cut_away(point) {
        discard;
    }
    let edge = 1.0 - abs(dot(normalize(point.normal), normalize(view.eye.xyz - point.position)));
    return encoded(point.color.rgb, 0.07 + 0.5 * edge * edge);
}

// The gap and the weight of a pixel's span at this height. A weight of zero means that it has none there.
fn span_at(pixel: vec2f, height: f32, tolerance: f32) -> vec2f {
    let spans = textureLoad(map, vec2i(clamp(pixel, vec2f(0.0), max(view.map_size.xy - 1.0, vec2f(0.0)))), 0);
    let span = select(spans.zw, spans.xy, abs(spans.y - height) <= abs(spans.w - height));
    let is_there = all(pixel >= vec2f(0.0)) && all(pixel < view.map_size.xy) && abs(span.y - height) < tolerance;
    return select(vec2f(0.0), vec2f(span.x, 1.0), is_there);
}

@fragment
fn mapped(point: Point, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    if is_cut_away(point) {
        discard;
    }
    let local = vec4f(point.position, 1.0) * view.map_rows;
    let facing = dot(seen_normal(point, is_front), view.map_rows[2].xyz);
    // A cell holds the height at its centre, from which a slope strays.
    let tolerance = view.map_size.z * (0.5 + 1.5 / max(facing, 0.08));
    let first = floor(local.xy - 0.5);
    let share = local.xy - 0.5 - first;
    let low = mix(span_at(first, local.z, tolerance), span_at(first + vec2f(1.0, 0.0), local.z, tolerance), share.x);
    let high = mix(span_at(first + vec2f(0.0, 1.0), local.z, tolerance), span_at(first + 1.0, local.z, tolerance), share.x);
    let sum = mix(low, high, share.y);
    let along = (sum.x / max(sum.y, 1e-6) - view.ramp.x) * view.ramp.y;
    let steps = f32(textureDimensions(ramp).x);
    let paint = textureLoad(ramp, vec2i(i32(clamp(along * steps, 0.0, steps - 1.0)), 0), 0);
    let is_painted = sum.y > 0.4 && along < 1.0 && facing > -0.05 && paint.a > 0.5;
    // Paint takes only part of the shade, so that it can still be matched with the legend.
    let painted = mix(paint.rgb, studio_light(point, is_front, paint.rgb), 0.6);
    return encoded(select(studio_light(point, is_front, point.color.rgb), painted, is_painted), 1.0);
}

@fragment
fn wire(point: Point) -> @location(0) vec4f {
    if is_cut_away(point) {
        discard;
    }
    return vec4f(0.03, 0.05, 0.09, 0.45);
}

// Models in the sun

fn sunshine(position: vec3f, normal: vec3f) -> f32 {
    if view.light.w == 0.0 {
        return 1.0;
    }
    // Lifted off its own surface, or that would shade itself in stripes.
    let seen = (vec4f(position + (normal * 1.8 + view.light.xyz) * view.light.w, 1.0) * view.shadow).xyz;
    let at = seen.xy * vec2f(0.5, -0.5) + 0.5;
    let step = 0.7 / f32(textureDimensions(shadows).x);
    let light = textureSampleCompareLevel(shadows, comparison, at + vec2f(step, step), seen.z)
        + textureSampleCompareLevel(shadows, comparison, at + vec2f(-step, step), seen.z)
        + textureSampleCompareLevel(shadows, comparison, at + vec2f(step, -step), seen.z)
        + textureSampleCompareLevel(shadows, comparison, at + vec2f(-step, -step), seen.z);
    let beyond = max(smoothstep(0.85, 1.0, max(abs(seen.x), abs(seen.y))), f32(seen.z <= 0.0));
    return mix(light / 4.0, 1.0, beyond);
}

fn sun_light(point: Point, is_front: bool, color: vec3f) -> vec4f {
    let normal = seen_normal(point, is_front);
    let sun = max(dot(normal, view.light.xyz), 0.0) * sunshine(point.position, normal);
    // The sky is a little brighter to one side, so that walls in the shade still differ.
    let sky = mix(vec3f(0.25, 0.23, 0.19), vec3f(0.36, 0.42, 0.53), 0.5 + 0.5 * normal.z) * (1.0 + 0.2 * normal.x - 0.08 * normal.y);
    let lit = color * mix(sky + vec3f(1.02, 0.92, 0.74) * sun, vec3f(1.0), point.uv.z);
    let depth = distance(point.position, view.eye.xyz) * view.eye.w;
    return encoded(mix(HORIZON, lit, exp2(-depth * (0.35 + 0.65 * depth))), point.color.a);
}

@fragment
fn sunlit(point: Point, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    return sun_light(point, is_front, point.color.rgb);
}

@fragment
fn sunlit_texture(point: Point, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let texel = textureSample(image, smoothly, point.uv.xy);
    if texel.a < 0.4 {
        discard;
    }
    return sun_light(point, is_front, point.color.rgb * texel.rgb);
}

// Sensed ground

fn is_stripe(pixel: vec2f) -> bool {
    return fract((pixel.x + pixel.y) / 12.0) < 0.25;
}

fn unknown_ground(pixel: vec2f) -> vec3f {
    return select(vec3f(0.2, 0.21, 0.25), vec3f(0.3, 0.31, 0.37), is_stripe(pixel));
}

@fragment
fn sensed(point: Point) -> @location(0) vec4f {
    var color = point.color.rgb;
    let brightness = min(0.02 + 2.4 * dot(color, vec3f(0.25, 0.5, 0.25)), 1.0);
    if point.position.z > view.extra.x {
        color = vec3f(0.77, 0.015, 0.01) * brightness;
    } else if point.position.z > view.extra.y {
        color = vec3f(0.87, 0.61, 0.017) * brightness;
    }
    let shown = encoded(color, 1.0);
    // A guess may warn, but it may not reassure.
    let warns = point.position.z > min(view.extra.x, view.extra.y) && !is_stripe(point.pixel.xy);
    let grey = encoded(vec3f(0.24, 0.25, 0.28) * brightness, 1.0);
    let unknown = vec4f(unknown_ground(point.pixel.xy), 1.0);
    return select(shown, select(mix(grey, unknown, 0.74), mix(shown, unknown, 0.35), warns), point.color.a < 0.5);
}

// Backdrops

struct Sight {
    @builtin(position) pixel: vec4f,
    @location(0) ray: vec3f,
    @location(1) place: vec2f,
}

// One triangle over the whole picture, as far away as can be.
@vertex
fn cover(@builtin(vertex_index) corner: u32) -> Sight {
    let place = vec2f(f32(corner & 1u), f32(corner >> 1u)) * 4.0 - 1.0;
    return Sight(vec4f(place, 0.0, 1.0), (view.rays * vec3f(1.0, place)).xyz, place);
}

@fragment
fn backdrop(sight: Sight) -> @location(0) vec4f {
    return vec4f(mix(vec3f(0.09, 0.105, 0.13), vec3f(0.2, 0.23, 0.28), 0.5 + 0.5 * sight.place.y), 1.0);
}

fn clear_sky(rise: f32) -> vec3f {
    let low = 1.0 - clamp(rise, 0.0, 1.0);
    return mix(ZENITH, HORIZON, low * low * low * low);
}

fn scatter(cell: vec2f) -> f32 {
    let mixed = fract(cell.xyx * 0.1031);
    let more = mixed + dot(mixed, mixed.yzx + 33.33);
    return fract((more.x + more.y) * more.z);
}

fn noise(place: vec2f) -> f32 {
    let cell = floor(place);
    let share = smoothstep(vec2f(0.0), vec2f(1.0), place - cell);
    let low = mix(scatter(cell), scatter(cell + vec2f(1.0, 0.0)), share.x);
    return mix(low, mix(scatter(cell + vec2f(0.0, 1.0)), scatter(cell + 1.0), share.x), share.y);
}

@fragment
fn sky(sight: Sight) -> @location(0) vec4f {
    let ray = normalize(sight.ray);
    let overhead = 1.7 * ray.xy / (max(ray.z, 0.0) + 0.12) + view.extra.z * 0.015;
    let thickness = 0.57 * noise(overhead) + 0.29 * noise(2.3 * overhead) + 0.14 * noise(5.7 * overhead);
    let cloud = smoothstep(0.52, 0.78, thickness) * smoothstep(0.0, 0.2, ray.z);
    let toward_sun = max(dot(ray, view.light.xyz), 0.0);
    let glow = 0.3 * pow(toward_sun, 48.0) + smoothstep(0.9994, 0.9997, toward_sun);
    return encoded(mix(clear_sky(ray.z), vec3f(0.94), 0.85 * cloud) + vec3f(1.0, 0.9, 0.7) * glow, 1.0);
}

fn is_open(sector: u32) -> f32 {
    return f32((view.open_sky[(sector / 32u) % 4u] >> (sector % 32u)) & 1u);
}

@fragment
fn horizon(sight: Sight) -> @location(0) vec4f {
    let place = (atan2(sight.ray.x, sight.ray.y) / 6.2831853 + 1.0) * 128.0;
    let open = mix(is_open(u32(place)), is_open(u32(place) + 1u), fract(place));
    let veil = (1.0 - open) * select(0.16, 0.38, is_stripe(sight.pixel.xy));
    let sky = mix(encoded(clear_sky(normalize(sight.ray).z), 1.0).rgb, vec3f(0.3, 0.31, 0.37), veil);
    return vec4f(select(sky, unknown_ground(sight.pixel.xy), sight.ray.z < 0.0), 1.0);
}
