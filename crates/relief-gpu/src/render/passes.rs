//! From a picture to its draw calls, in their order.

use std::ops::Range;

use relief::cull::Visible;
use relief::geom::Frustum;

use super::geometry::{Run, edges, join};
use super::pipelines::Way;
use super::uniforms::Instance;
use super::{Finish, Item, LiveShape, Picture, Setting, Tally, Uploader};

/// A shape with at most this many clusters is culled whole, so that its copies share a draw call.
const SMALL: usize = 16;

pub(super) struct Call<'a> {
    pub way: Way,
    pub vertices: &'a wgpu::Buffer,
    /// `None` for [`Plan::live_indices`].
    pub indices: Option<&'a wgpu::Buffer>,
    pub texture: Option<&'a wgpu::BindGroup>,
    pub range: Range<u32>,
    pub instances: Range<u32>,
}

#[derive(Default)]
pub(super) struct Plan<'a> {
    pub shadows: Vec<Call<'a>>,
    /// What is drawn before the backdrop.
    pub opaque: Vec<Call<'a>>,
    /// What is drawn after it.
    pub blended: Vec<Call<'a>>,
    pub instances: Vec<Instance>,
    /// The corners of the live triangles in view, then the ends of their edges.
    pub live_indices: Vec<u32>,
    pub tally: Tally,
}

/// Adds a call, as more instances of an earlier one if that draws the same.
fn push<'a>(calls: &mut Vec<Call<'a>>, call: Call<'a>) {
    let is_alike = |other: &&mut Call| {
        (other.way, other.vertices, &other.range, other.instances.end)
            == (call.way, call.vertices, &call.range, call.instances.start)
    };
    match calls.iter_mut().rev().take(4).find(is_alike) {
        Some(other) => other.instances.end = call.instances.end,
        None => calls.push(call),
    }
}

/// Replaces `runs` with the faces of `item` that may be in `frustum`.
fn cull(item: &Item, frustum: &Frustum, visible: &mut Visible, runs: &mut Vec<Run>) {
    let shape = item.shape;
    runs.clear();
    if !shape.tree().bounds().is_some_and(|sphere| frustum.may_see(item.place_sphere(sphere))) {
        return;
    }
    if shape.clusters.len() <= SMALL {
        return runs.extend_from_slice(&shape.whole);
    }
    visible.cull(shape.tree(), &item.frustum_in_shape(frustum));
    let mut ids = visible.ids().to_vec();
    ids.sort_unstable();
    ids.into_iter().for_each(|id| join(runs, &shape.clusters[id as usize]));
}

impl<'a> Plan<'a> {
    /// `sun` is the view that shadows are drawn in, if they are.
    pub fn new(picture: &Picture<'a>, sun: Option<Frustum>, uploader: &Uploader, visible: &mut Visible) -> Self {
        let mut plan = Self::default();
        let mut runs = Vec::new();
        let frustum = picture.frustum();
        let origin = picture.camera.pose().translation;
        let outdoors = matches!(picture.setting, Setting::Outdoors { .. });
        let shader = |item: &Item, is_textured: bool| match (item.finish, outdoors, is_textured) {
            (Finish::Mapped, ..) => "mapped",
            (_, true, true) => "sunlit_texture",
            (_, true, false) => "sunlit",
            (_, false, true) => "studio_texture",
            (_, false, false) => "studio",
        };
        let call = |item: &Item<'a>, run: &Run, instance: u32| {
            let shape = item.shape;
            let texture = run.material.texture.and_then(|index| shape.textures.get(index)?.as_ref());
            let way =
                if run.material.translucent { Way::Blended } else { Way::Opaque }(shader(item, texture.is_some()));
            let range = 3 * run.faces.start..3 * run.faces.end;
            let instances = instance..instance + 1;
            Call { way, vertices: &shape.vertices, indices: Some(&shape.indices), texture, range, instances }
        };
        let mut depths = Vec::new();
        let mut ghosts = Vec::new();
        for item in &picture.items {
            cull(item, &frustum, visible, &mut runs);
            let drawn: usize = runs.iter().map(|run| run.faces.len()).sum();
            plan.tally.drawn += drawn;
            plan.tally.culled += item.shape.triangles() - drawn;
            let instance = plan.add(!runs.is_empty(), || Instance::of(item, origin));
            for run in &runs {
                let plain = || call(item, run, instance);
                if item.finish == Finish::Ghost {
                    depths.push(Call { way: Way::Depths, ..plain() });
                    ghosts.push(Call { way: Way::Blended("ghost"), ..plain() });
                    continue;
                }
                push(if run.material.translucent { &mut plan.blended } else { &mut plan.opaque }, plain());
                if picture.wireframe {
                    let indices = Some(item.shape.edges(uploader));
                    let range = 6 * run.faces.start..6 * run.faces.end;
                    push(&mut plan.blended, Call { way: Way::Wires, indices, range, ..plain() });
                }
            }
        }
        plan.blended.extend(depths.into_iter().chain(ghosts));
        for item in picture.items.iter().filter(|item| item.finish == Finish::Solid) {
            let Some(sun) = &sun else { break };
            cull(item, sun, visible, &mut runs);
            let instance = plan.add(!runs.is_empty(), || Instance::of(item, origin));
            for run in runs.iter().filter(|run| !run.material.translucent) {
                push(&mut plan.shadows, Call { way: Way::Shadow, texture: None, ..call(item, run, instance) });
            }
        }
        // All is drawn once more, in red. The depth test lets only that through which was left out the first time.
        for item in picture.items.iter().filter(|item| picture.frozen.is_some() && item.finish != Finish::Ghost) {
            let instance = plan.add(true, || Instance::of(item, origin).culled());
            for run in item.shape.whole.iter().filter(|run| !run.material.translucent) {
                push(&mut plan.opaque, call(item, run, instance));
            }
        }
        if let Some(live) = picture.live {
            plan.add_live(picture, live, visible);
        }
        plan
    }

    /// The index of the next instance, which is made only if it is `needed`.
    fn add(&mut self, needed: bool, instance: impl FnOnce() -> Instance) -> u32 {
        let index = self.instances.len() as u32;
        self.instances.extend(needed.then(instance));
        index
    }

    fn add_live(&mut self, picture: &Picture, live: &'a LiveShape, visible: &mut Visible) {
        let instance = Instance::shifted(live.origin.unwrap_or_default() - picture.camera.pose().translation);
        let corners = |id: &u32| [3 * id, 3 * id + 1, 3 * id + 2];
        let mut call = |way, instance, indices: &[u32]| {
            let start = self.live_indices.len() as u32;
            let first = self.add(true, || instance);
            self.live_indices.extend_from_slice(indices);
            let range = start..self.live_indices.len() as u32;
            let instances = first..first + 1;
            let calls = if way == Way::Wires { &mut self.blended } else { &mut self.opaque };
            if !range.is_empty() {
                calls.push(Call { way, vertices: &live.vertices, indices: None, texture: None, range, instances });
            }
        };
        visible.cull(live.model().tree(), &picture.frustum());
        let faces: Vec<_> = visible.ids().iter().map(corners).collect();
        call(Way::Opaque("sensed"), instance, faces.as_flattened());
        if picture.wireframe {
            call(Way::Wires, instance, edges(faces.iter().copied()).as_flattened());
        }
        if picture.frozen.is_some() {
            visible.everything(live.model().tree());
            call(Way::Opaque("sensed"), instance.culled(), &visible.ids().iter().flat_map(corners).collect::<Vec<_>>());
        }
        self.tally.drawn += faces.len();
        self.tally.culled += live.model().len() - faces.len();
    }
}
