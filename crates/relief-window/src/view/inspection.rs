//! A surface coloured by its deviation from another, or by its wall thickness.

use eframe::egui::{Align, Button, DragValue, Key, Layout, Modifiers, Ui};
use relief::geom::{Camera, Mesh, Plane, Rotation, Vec3};
use relief::index::Bvh;
use relief_draw::exhibit::Exhibit;
use relief_draw::legend::{measure, percent, quantity};
use relief_gpu::render::{GpuShape, Item, MeshView, Picture, Setting, Uploader};
use relief_jobs::compare::{CompareRequest, compare};
use relief_jobs::thickness::{ThicknessRequest, thickness};
use relief_jobs::{Data, Error, MeshOrCloud, Observer, Result};

use super::orbit::{self, Orbit, Stand};
use super::picking::{self, MOST_MARKS, Ruler};
use super::{PickedPoint, Scene, ViewRequest, Viewed, legend};
use crate::shell::theme::{self, figure, heading, row};
use crate::shell::{Area, Shell, Task};

const KEYS: [(&str, &str); 2] = [("N", "Fly to the next region"), ("C", "Cut away what is before the middle")];
/// The eye stands this many of a finding's radii from it.
const RADII_AWAY: f64 = 4.0;

/// The job whose map is shown.
#[derive(Clone)]
pub(super) enum Subject {
    Comparison(CompareRequest),
    Thickness(ThicknessRequest),
}

/// What that job gave.
struct Mapped {
    exhibit: Exhibit,
    shape: GpuShape,
    tree: Bvh,
    figures: Vec<(&'static str, String)>,
    /// The tolerance, or the required thickness.
    limit: f64,
    met: Option<bool>,
    /// With the job's result.
    viewed: Viewed,
}

pub(super) struct Inspection {
    subject: Subject,
    mapped: Mapped,
    mapping: Option<Task<Mapped>>,
    /// As the user is setting it.
    limit: f64,
    orbit: Orbit,
    chosen: Option<usize>,
    is_cut: bool,
    /// The place under the pointer, and its value.
    probe: Option<(Vec3, Option<f64>)>,
    drawn: usize,
}

impl Subject {
    pub fn comparison(reference: Data<MeshOrCloud>, other: Data<MeshOrCloud>, options: &ViewRequest) -> Self {
        let mut request = CompareRequest::new(reference, other);
        request.tolerance = options.tolerance;
        request.require = options.study.require;
        request.unit_name = options.study.unit_name.clone();
        request.read = options.read.clone();
        Self::Comparison(request)
    }

    pub fn thickness(part: Data<Mesh>, options: &ViewRequest) -> Self {
        let mut request = ThicknessRequest::new(part);
        request.require = options.study.require;
        request.unit_name = options.study.unit_name.clone();
        request.read = options.read.clone();
        Self::Thickness(request)
    }

    fn map(&self, uploader: &Uploader, observer: &dyn Observer) -> Result<Mapped> {
        match self {
            Self::Comparison(request) => {
                let found = compare(request, observer)?;
                let Some(((exhibit, sums), tolerance)) = found.exhibit().zip(found.figures).zip(found.tolerance) else {
                    return Err(Error::invalid("the surfaces do not fit"));
                };
                let figures = vec![
                    ("Least", quantity(sums.min, &exhibit.unit)),
                    ("Greatest", quantity(sums.max, &exhibit.unit)),
                    ("Root mean square", quantity(sums.rms, &exhibit.unit)),
                    ("Lost", measure(sums.lost_volume, &exhibit.unit, '³')),
                    ("Gained", measure(sums.gained_volume, &exhibit.unit, '³')),
                    ("Covered", percent(sums.covered)),
                    ("Within the tolerance", percent(sums.within)),
                ];
                Mapped::new(exhibit, figures, tolerance, Viewed { compare: Some(found), ..Viewed::default() }, uploader)
            }
            Self::Thickness(request) => {
                let found = thickness(request, observer)?;
                let exhibit = found.exhibit();
                let figures = vec![("Least", quantity(found.min_thickness, &exhibit.unit))];
                let limit = request.require.unwrap_or(found.min_thickness);
                Mapped::new(exhibit, figures, limit, Viewed { thickness: Some(found), ..Viewed::default() }, uploader)
            }
        }
    }
}

impl Mapped {
    fn new(
        exhibit: Exhibit,
        figures: Vec<(&'static str, String)>,
        limit: f64,
        viewed: Viewed,
        uploader: &Uploader,
    ) -> Result<Self> {
        let mesh = &*exhibit.parts[0].mesh;
        let colors = exhibit.vertex_colors(0);
        let shape = uploader.shape(&MeshView { colors: &colors, ..mesh.into() }).map_err(Error::invalid)?;
        Ok(Self { tree: Bvh::new(mesh.clone()), exhibit, shape, figures, limit, met: viewed.met(), viewed })
    }

    /// The first place on a ray, and the value there.
    fn probe(&self, from: Vec3, ray: Vec3) -> Option<(Vec3, Option<f64>)> {
        let (face, depth) = self.tree.first_hit(from, ray, f64::INFINITY)?;
        let at = from + ray * depth;
        let weights = self.tree.mesh().triangle(face as usize).barycentric(at);
        Some((at, self.exhibit.parts[0].value_on(face as usize, weights)))
    }
}

impl Inspection {
    pub fn open(subject: Subject, uploader: &Uploader, observer: &dyn Observer) -> Result<Self> {
        let mapped = subject.map(uploader, observer)?;
        let exhibit = &mapped.exhibit;
        let points = orbit::sample(mapped.tree.mesh()).collect();
        let orbit = match exhibit.shows_back {
            true => Orbit::new(Rotation::IDENTITY, points, 72.0, 36.0),
            false => Orbit::new(exhibit.orientation(exhibit.toward_eye), points, 90.0, 70.0),
        };
        Ok(Self {
            subject,
            limit: mapped.limit,
            mapped,
            mapping: None,
            orbit,
            chosen: None,
            is_cut: false,
            probe: None,
            drawn: 0,
        })
    }

    fn map_again(&mut self, shell: &Shell) {
        match &mut self.subject {
            Subject::Comparison(request) => request.tolerance = Some(self.limit),
            Subject::Thickness(request) => request.require = Some(self.limit),
        }
        let subject = self.subject.clone();
        let uploader = shell.uploader().clone();
        self.mapping = Some(Task::start(&shell.notices, move |observer| subject.map(&uploader, observer)));
    }

    fn fly_to(&mut self, index: usize) {
        let Some(finding) = self.mapped.exhibit.findings.get(index) else { return };
        let distance = RADII_AWAY * finding.radius;
        let toward_eye = finding.toward_eye.normalized().unwrap_or(Vec3::Z);
        self.orbit.fly_to(Stand { target: finding.at, distance, ..self.orbit.looking_along(-toward_eye) });
        self.is_cut =
            self.mapped.tree.first_hit(finding.at + toward_eye * (distance / 50.0), toward_eye, distance).is_some();
        self.chosen = Some(index);
    }

    /// What lies behind it is cut away.
    fn cut(&self, camera: &Camera) -> Option<Plane> {
        let forward = camera.axes()[0];
        let Stand { target, distance, .. } = self.orbit.stand;
        self.is_cut.then(|| Plane::through(target - forward * (distance / 50.0), forward))
    }

    fn mark_findings(&self, area: &Area, camera: &Camera) {
        let eye = camera.pose().translation;
        for (index, finding) in self.mapped.exhibit.findings.iter().enumerate() {
            let is_chosen = self.chosen == Some(index);
            let is_seen = || index < MOST_MARKS && self.mapped.tree.first_hit(eye, finding.at - eye, 0.995).is_none();
            if let Some(spot) = area.project(camera, finding.at).filter(|_| is_chosen || is_seen()) {
                picking::badge(area, spot, index + 1, is_chosen);
            }
        }
    }
}

impl Scene for Inspection {
    fn update(&mut self, shell: &mut Shell) -> Result<()> {
        match Task::finished(&mut self.mapping) {
            Some(Ok(mapped)) => {
                self.mapped = mapped;
                self.chosen = None;
            }
            Some(Err(error)) => shell.notices.warn(error),
            None => {}
        }
        while shell.pressed(Modifiers::NONE, Key::N) {
            self.fly_to(self.chosen.map_or(0, |index| (index + 1) % self.mapped.exhibit.findings.len()));
        }
        self.is_cut ^= shell.pressed(Modifiers::NONE, Key::C);
        Ok(())
    }

    fn panel(&mut self, ui: &mut Ui, shell: &mut Shell) {
        let Mapped { exhibit, figures, limit, met, .. } = &self.mapped;
        heading(ui, &exhibit.scales[0].name);
        figures.iter().for_each(|(name, value)| figure(ui, name, value));
        theme::requirement(ui, *met);
        let name = if matches!(self.subject, Subject::Comparison(_)) { "Tolerance" } else { "Require" };
        let size = self.mapped.tree.bounds().size().length();
        let field = DragValue::new(&mut self.limit).speed(limit.max(size / 1e4) / 100.0).update_while_editing(false);
        let field = row(ui, name, field.range(size / 1e7..=size).clamp_existing_to_range(false));
        ui.checkbox(&mut self.is_cut, "Cut open").on_hover_text("C");
        self.mapping.as_ref().inspect(|task| task.bar(ui));

        heading(ui, &format!("Regions: {}", exhibit.findings.len()));
        let mut clicked = None;
        ui.spacing_mut().item_spacing.y = 1.0;
        ui.with_layout(Layout::top_down_justified(Align::Min), |ui| {
            for (index, finding) in exhibit.findings.iter().enumerate() {
                let entry = Button::selectable(self.chosen == Some(index), format!("{}.  {}", index + 1, finding.text));
                clicked = clicked.or(ui.add(entry.truncate()).clicked().then_some(index));
            }
        });
        clicked.inspect(|&index| self.fly_to(index));
        if field.drag_stopped() || field.changed() && !field.dragged() {
            self.map_again(shell);
        }
    }

    fn picture(&mut self, area: &Area, shell: &mut Shell) -> Result<()> {
        let camera = self.orbit.steer(area, shell, self.probe.map(|probe| probe.0), true)?;
        let cut = self.cut(&camera);
        let mut picture = Picture::new(camera, Setting::Studio);
        picture.section = cut;
        picture.items.push(Item::new(&self.mapped.shape));
        self.drawn = shell.draw(area, picture).drawn;
        self.mark_findings(area, &camera);
        let scale = &self.mapped.exhibit.scales[0];
        legend::color_bar(area, &scale.title(), |share| scale.color_along(share), &scale.stops);
        self.probe = area.pointer_ray(&camera).and_then(|(eye, ray)| {
            let start = cut.map_or(0.0, |cut| -cut.distance(eye) / cut.normal.dot(ray));
            self.mapped.probe(eye + ray * start, ray)
        });
        if let Some((at, value)) = self.probe {
            let ruler = Ruler::new(&scale.unit, 0.1f64.powi(scale.decimals() as i32));
            let reading = value.map_or(scale.absent.clone(), |value| format!("{} {}", scale.name, ruler.length(value)));
            picking::label(area, reading, ruler.point(at));
        }
        Ok(())
    }

    fn keys(&self) -> Vec<(&'static str, &'static str)> {
        [&orbit::KEYS[..], &KEYS].concat()
    }

    fn finish(self: Box<Self>) -> Result<Viewed> {
        Ok(Viewed {
            triangles: self.mapped.shape.triangles(),
            triangles_drawn: self.drawn,
            eye: Some(self.orbit.eye().to_array()),
            at: Some(self.orbit.stand.target.to_array()),
            probe: self.probe.map(|(at, _)| PickedPoint { at: at.to_array(), gap: None }),
            reading: self.probe.and_then(|(_, value)| value),
            ..self.mapped.viewed
        })
    }
}
