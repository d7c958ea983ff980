// The stages of a cumulative distance map, in the order in which they run. mod.rs gives the outline.
//
// A cell is a column and a row of the page. A place is a cell counted from the corner of a pose's window.

const SIDE = 1024u;
const BLOCK = 4u;
const CLUSTER = 64u;
const STEPS = 256.0;
const ENDLESS = 1e30;
// A cluster that covers more blocks than this is drawn without looking at them.
const MOST_BLOCKS = 256u;

// What `cells` holds: one of these, or FIRST plus the index of the latest crossing listed. END also ends a list.
const FAR = 0u;
const PLAIN = 1u;
const END = 2u;
const FIRST = 3u;

struct Pose {
    // From the part's vertices to columns and rows, in steps and with centres at whole cells, and to heights.
    rows: array<vec4f, 3>,
    // The first cell of its window, and the first pixel of its slot.
    corner: vec2u,
    pixel: vec2u,
    // The height at a depth of zero, and what a depth of one adds.
    lowest: f32,
    thickness: f32,
    weight: f32,
    step: u32,
    bin: u32,
}

struct Batch {
    window: vec2u,
    texture: vec2f,
    // The first cell and the size of the rectangle around all windows.
    first: vec2u,
    cells: vec2u,
    reach: f32,
    range: f32,
    contact: f32,
    tolerance: f32,
    count: u32,
    moving_closed: u32,
    fixed_terrain: u32,
    moving_terrain: u32,
    poses: array<Pose, 64>,
}

struct Box { center: vec3f, half: vec3f }
struct Span { low: f32, high: f32 }
struct Draw { vertices: atomic<u32>, instances: atomic<u32>, first_vertex: u32, first_instance: u32 }
// `link` is the next of its list, above a bit for whether a rising line leaves the part here.
struct Crossing { height: f32, link: u32 }
// `needed` stays zero while all crossings fit.
struct Status { listed: atomic<u32>, needed: atomic<u32>, cut_short: atomic<u32> }
struct Total { key: u32, step: u32, closeness: u32 }
struct Bin { key: atomic<u32>, contacts_low: atomic<u32>, contacts_high: atomic<u32> }

@group(0) @binding(0) var<uniform> batch: Batch;
@group(0) @binding(1) var<storage> vertices: array<f32>;
@group(0) @binding(2) var<storage> faces: array<u32>;
@group(0) @binding(3) var<storage> boxes: array<Box>;
// For each block of the page, the greatest height within reach of the fixed part.
@group(0) @binding(4) var<storage> hi_z: array<f32>;
// Where each cell's fixed spans start, and those spans from the highest down.
@group(0) @binding(5) var<storage> starts: array<u32>;
@group(0) @binding(6) var<storage> spans: array<Span>;
// For each slot: the clusters to draw, and how many they are.
@group(0) @binding(7) var<storage, read_write> chosen: array<u32>;
@group(0) @binding(8) var<storage, read_write> draws: array<Draw>;
@group(0) @binding(9) var depth: texture_depth_2d;
@group(0) @binding(10) var stencil: texture_2d<u32>;
// For each slot: whether each block of its window has a tangled cell, and the state of each place.
@group(0) @binding(11) var<storage, read_write> tangled: array<atomic<u32>>;
@group(0) @binding(12) var<storage, read_write> cells: array<atomic<u32>>;
@group(0) @binding(13) var<storage, read_write> crossings: array<Crossing>;
@group(0) @binding(14) var<storage, read_write> status: Status;
@group(0) @binding(15) var<storage, read_write> totals: array<Total>;
@group(0) @binding(16) var<storage, read_write> bins: array<Bin>;

fn project(slot: u32, p: vec3f) -> vec3f {
    let rows = transpose(mat3x4f(batch.poses[slot].rows[0], batch.poses[slot].rows[1], batch.poses[slot].rows[2]));
    return fma(p.xxx, rows[0], fma(p.yyy, rows[1], fma(p.zzz, rows[2], rows[3])));
}

fn place_index(slot: u32, place: vec2u) -> u32 {
    return (slot * batch.window.y + place.y) * batch.window.x + place.x;
}

fn block_index(slot: u32, block: vec2u) -> u32 {
    let blocks = (batch.window + BLOCK - 1u) / BLOCK;
    return (slot * blocks.y + block.y) * blocks.x + block.x;
}

fn height_at(slot: u32, at_depth: f32) -> f32 {
    return fma(at_depth, batch.poses[slot].thickness, batch.poses[slot].lowest);
}

// The height of the lowest face drawn at a place.
fn lowest_at(slot: u32, place: vec2u) -> f32 {
    let found = textureLoad(depth, batch.poses[slot].pixel + place.yx, 0);
    return select(ENDLESS, height_at(slot, found), found < 1.0);
}

// ---- Choosing clusters ----

// The first and last place that a cluster may cover, and the least height that it may have.
struct Footprint { seen: bool, first: vec2u, last: vec2u, lowest: f32 }

fn footprint(slot: u32, cluster: u32) -> Footprint {
    if cluster >= arrayLength(&boxes) {
        return Footprint();
    }
    let center = project(slot, boxes[cluster].center);
    let size = boxes[cluster].half;
    let rows = batch.poses[slot].rows;
    // Two steps more cover the snapping of corners.
    let half = vec3f(dot(abs(rows[0].xyz), size) + 2.0, dot(abs(rows[1].xyz), size) + 2.0, dot(abs(rows[2].xyz), size));
    let corner = vec2f(batch.poses[slot].corner);
    let first = max(ceil((center.xy - half.xy) / STEPS) - corner, vec2f(0.0));
    let last = min(floor((center.xy + half.xy) / STEPS) - corner, vec2f(batch.window - 1u));
    return Footprint(all(first <= last), vec2u(first), vec2u(last), center.z - half.z);
}

fn too_many(first: vec2u, last: vec2u) -> bool {
    return (last.x - first.x + 1u) * (last.y - first.y + 1u) > MOST_BLOCKS;
}

fn choose(slot: u32, cluster: u32) {
    let nth = atomicAdd(&draws[slot].instances, 1u);
    chosen[slot * arrayLength(&boxes) + nth] = (cluster << 6u) | slot;
    if nth == 0u {
        atomicStore(&draws[slot].vertices, 3u * CLUSTER);
    }
}

@compute @workgroup_size(64)
fn choose_near(@builtin(global_invocation_id) id: vec3u) {
    let under = footprint(id.y, id.x);
    if !under.seen {
        return;
    }
    let first = (under.first + batch.poses[id.y].corner) / BLOCK;
    let last = (under.last + batch.poses[id.y].corner) / BLOCK;
    var near = too_many(first, last);
    for (var y = first.y; y <= last.y && !near; y++) {
        for (var x = first.x; x <= last.x; x++) {
            near = near || under.lowest <= hi_z[y * (SIDE / BLOCK) + x];
        }
    }
    if near {
        choose(id.y, id.x);
    }
}

// ---- Drawing them ----

struct Corner {
    @builtin(position) @invariant position: vec4f,
    @location(0) @interpolate(flat) slot: u32,
}

@vertex
fn place_corner(@builtin(vertex_index) nth: u32, @location(0) choice: u32) -> Corner {
    let slot = choice & 63u;
    let vertex = 3u * faces[(choice >> 6u) * 3u * CLUSTER + nth];
    let at = project(slot, vec3f(vertices[vertex], vertices[vertex + 1u], vertices[vertex + 2u]));
    let place = round(at.xy) / STEPS - vec2f(batch.poses[slot].corner) + 0.5;
    let screen = (place.yx + vec2f(batch.poses[slot].pixel)) * 2.0 / batch.texture - 1.0;
    let at_depth = (at.z - batch.poses[slot].lowest) / batch.poses[slot].thickness;
    return Corner(vec4f(screen.x, -screen.y, at_depth, 1.0), slot);
}

// ---- Telling plain cells from tangled ones ----

fn state_of(slot: u32, place: vec2u) -> u32 {
    let cell = batch.poses[slot].corner + place;
    let top = starts[cell.y * SIDE + cell.x];
    let end = starts[cell.y * SIDE + cell.x + 1u];
    let lowest = lowest_at(slot, place);
    if top == end || lowest - spans[top].high > batch.reach {
        return FAR;
    }
    let looks_down = textureLoad(stencil, batch.poses[slot].pixel + place.yx, 0).r == 1u;
    let only_top = top + 1u == end || lowest - spans[top + 1u].high > batch.reach;
    return select(END, PLAIN, looks_down && only_top && lowest >= spans[top].high);
}

@compute @workgroup_size(8, 8)
fn classify(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= batch.window) {
        return;
    }
    let state = state_of(id.z, id.xy);
    atomicStore(&cells[place_index(id.z, id.xy)], state);
    if state == END {
        atomicStore(&tangled[block_index(id.z, id.xy / BLOCK)], 1u);
    }
}

// ---- Listing the crossings of tangled cells ----

@compute @workgroup_size(64)
fn choose_tangled(@builtin(global_invocation_id) id: vec3u) {
    let under = footprint(id.y, id.x);
    if !under.seen {
        return;
    }
    let first = under.first / BLOCK;
    let last = under.last / BLOCK;
    var needed = too_many(first, last);
    for (var y = first.y; y <= last.y && !needed; y++) {
        for (var x = first.x; x <= last.x; x++) {
            needed = needed || atomicLoad(&tangled[block_index(id.y, vec2u(x, y))]) == 1u;
        }
    }
    if needed {
        choose(id.y, id.x);
    }
}

@fragment
fn list_crossing(corner: Corner, @builtin(front_facing) leaves: bool) {
    let index = place_index(corner.slot, (vec2u(corner.position.xy) - batch.poses[corner.slot].pixel).yx);
    if atomicLoad(&cells[index]) < END {
        return;
    }
    let nth = atomicAdd(&status.listed, 1u);
    if nth >= arrayLength(&crossings) {
        atomicMax(&status.needed, nth + 1u);
        return;
    }
    let next = atomicExchange(&cells[index], FIRST + nth);
    crossings[nth] = Crossing(height_at(corner.slot, corner.position.z), (next << 1u) | u32(leaves));
}

// ---- Pairing spans and adding up. These are the rules of `relief::gap::protocol::SpanRules`. ----

// A cell's crossings from the lowest up, and whether they are those of a closed part and come in pairs.
struct Line { first: u32, balanced: bool }

// Some drivers end a shader's loops after a fixed number of rounds. That must not pass for an answer.
fn expect(finished: bool) {
    if !finished {
        atomicStore(&status.cut_short, 1u);
    }
}

// Entries go first, so that rounding neither parts touching shells nor turns a grazing line inside out.
fn comes_before(a: Crossing, b: Crossing) -> bool {
    return a.height - b.height < batch.tolerance * (f32(b.link & 1u) - f32(a.link & 1u));
}

fn relink(crossing: u32, next: u32) {
    crossings[crossing - FIRST].link = (next << 1u) | (crossings[crossing - FIRST].link & 1u);
}

fn sorted(list: u32) -> Line {
    var first = END;
    var balance = 0;
    var rest = list;
    while rest != END {
        let crossing = crossings[rest - FIRST];
        var below = END;
        var above = first;
        while above != END && comes_before(crossings[above - FIRST], crossing) {
            below = above;
            above = crossings[above - FIRST].link >> 1u;
        }
        relink(rest, above);
        if below == END {
            first = rest;
        } else {
            relink(below, rest);
        }
        balance += select(1, -1, (crossing.link & 1u) == 1u);
        rest = crossing.link >> 1u;
    }
    expect(rest == END);
    return Line(first, balance == 0 && batch.moving_closed == 1u);
}

fn gap_between(fixed: Span, moving: Span) -> f32 {
    let behind = moving.high - fixed.low <= batch.tolerance && moving.low < fixed.high;
    let within_fixed = fixed.low == -ENDLESS && moving.high < fixed.high && batch.fixed_terrain == 0u;
    let within_moving = moving.high == ENDLESS && moving.low < fixed.low && batch.moving_terrain == 0u;
    return select(max(moving.low - fixed.high, fixed.low - moving.high), ENDLESS, behind || within_fixed || within_moving);
}

fn least_gap(fixed: Span, line: Line) -> f32 {
    var least = ENDLESS;
    var inside = 0;
    var low = 0.0;
    var rest = line.first;
    while rest != END {
        let crossing = crossings[rest - FIRST];
        rest = crossing.link >> 1u;
        if (crossing.link & 1u) == 0u {
            low = select(low, crossing.height, inside == 0);
            inside++;
        } else if inside != 0 || line.balanced {
            if inside == 1 {
                least = min(least, gap_between(fixed, Span(low, max(crossing.height, low))));
            }
            inside--;
        }
    }
    expect(rest == END);
    return select(least, min(least, gap_between(fixed, Span(low, ENDLESS))), inside > 0);
}

// Greater for a lesser gap, and never zero, which stands for none.
fn key_of(gap: f32) -> u32 {
    let bits = bitcast<u32>(gap);
    return select(bits, bits ^ 0x7fffffffu, bits < 0x80000000u);
}

fn add_to_span(span: u32, slot: u32, gap: f32) {
    if gap > batch.reach {
        return;
    }
    if key_of(gap) > totals[span].key {
        totals[span].key = key_of(gap);
        totals[span].step = batch.poses[slot].step;
    }
    totals[span].closeness += u32(saturate(1.0 - gap / batch.range) * batch.poses[slot].weight);
}

fn add_to_bin(bin: u32, gap: f32) {
    if gap <= batch.reach && key_of(gap) > atomicLoad(&bins[bin].key) {
        atomicMax(&bins[bin].key, key_of(gap));
    }
    if gap <= batch.contact && atomicAdd(&bins[bin].contacts_low, 1u) == 0xffffffffu {
        atomicAdd(&bins[bin].contacts_high, 1u);
    }
}

@compute @workgroup_size(8, 8)
fn gather(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= batch.cells) || atomicLoad(&status.needed) != 0u {
        return;
    }
    let cell = batch.first + id.xy;
    let top = starts[cell.y * SIDE + cell.x];
    let end = starts[cell.y * SIDE + cell.x + 1u];
    if top == end {
        return;
    }
    var slot = 0u;
    for (; slot < batch.count; slot++) {
        // Left of the window, this wraps to far right of it.
        let place = cell - batch.poses[slot].corner;
        var state = FAR;
        if all(place < batch.window) {
            state = atomicLoad(&cells[place_index(slot, place)]);
        }
        var least = ENDLESS;
        if state == PLAIN {
            least = lowest_at(slot, place) - spans[top].high;
            add_to_span(top, slot, least);
        } else if state >= FIRST {
            let line = sorted(state);
            var span = top;
            for (; span < end; span++) {
                let gap = least_gap(spans[span], line);
                add_to_span(span, slot, gap);
                least = min(least, gap);
            }
            expect(span == end);
        }
        add_to_bin(batch.poses[slot].bin, least);
    }
    expect(slot == batch.count);
}
