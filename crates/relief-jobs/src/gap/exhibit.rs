//! A gap study as a report's 3D view shows it.

use relief::geom::Vec3;
use relief_draw::exhibit::{ColorScale, Exhibit, ExhibitPart, Finding, PartLook};
use relief_draw::gap::SURFACE;

use super::named::NamedContact;
use super::result::Measured;
use crate::inspection::{MOST_FINDINGS, SECOND_PART};
use crate::{Observer, Result};

/// The motion is shown by at most so many poses, and those of the findings.
const MOST_POSES: usize = 1500;
/// The view of a finding is at least this many ranges high, to either side.
const RANGES_IN_VIEW: f64 = 7.0;

impl Measured {
    /// The fixed part with its gap and its load, the moving part as glass, and the contacts.
    pub(crate) fn exhibit(&self, observer: &dyn Observer) -> Result<Exhibit> {
        let study = self.study();
        let [fixed_name, moving_name] = self.names();
        let (mesh, values) = self.mapped_mesh(observer)?;
        let fixed = ExhibitPart::new(fixed_name, mesh, SURFACE)
            .with_values(values.iter().map(|value| value.gap))
            .with_values(values.iter().map(|value| if value.load > 0.0 { value.load } else { f64::NAN }));
        let mut moving = ExhibitPart::new(moving_name, self.loaded.given[1].mesh.clone(), SECOND_PART);
        moving.look = PartLook::Glass;

        let mut findings: Vec<_> =
            self.contacts.iter().take(MOST_FINDINGS).map(|found| self.contact_finding(found)).collect();
        if findings.is_empty() {
            let text = format!("Closest, {}", self.length(self.closest));
            findings.push(self.finding(text, self.closest_at, self.direction, 0.0));
            findings[0].time = self.worst_t;
        }
        let mut times: Vec<f64> = findings.iter().filter_map(|finding| finding.time).collect();
        if let Some(given) = self.loaded.asked.motion.as_ref().map(|motion| motion.times()) {
            let steps = self.poses.clamp(2, MOST_POSES);
            let span = given[given.len() - 1] - given[0];
            times.extend((0..=steps).map(|step| given[0] + span * step as f64 / steps as f64));
        }
        times.sort_by(f64::total_cmp);
        times.dedup();
        moving.poses = times.iter().map(|&time| study.pose_at(time)).collect();

        let mut exhibit = Exhibit::new(vec![fixed, moving], &self.loaded.unit);
        // As the picture has it, but leaning enough to show the walls.
        let [_, top, toward] = self.maps.main.frame().axes();
        exhibit.toward_eye = toward - top * 0.35;
        exhibit.up = top;
        exhibit.scales = vec![ColorScale::gap(&study.settings(), &self.loaded.unit), ColorScale::load()];
        exhibit.findings = findings;
        exhibit.times = times;
        Ok(exhibit)
    }

    pub(crate) fn contact_finding(&self, contact: &NamedContact) -> Finding {
        let names = [("on", &contact.fixed_part), ("against", &contact.moving_part)];
        let names: String =
            names.iter().filter_map(|(word, name)| Some(format!(" {word} {}", name.as_ref()?))).collect();
        let text = format!("{}{names}, {}", self.length(contact.gap), self.measure(contact.area, '²'));
        let mut finding = self.finding(text, contact.at, contact.direction, contact.area);
        finding.time = Some(contact.t).filter(|time| !time.is_nan());
        finding
    }

    /// A finding on the fixed part, seen from halfway between `direction` and the way that the surface faces.
    pub(crate) fn finding(&self, text: String, at: Vec3, direction: Vec3, area: f64) -> Finding {
        let surface = self.study().fixed().bvh();
        let face = surface.nearest(at, f64::INFINITY).map(|nearest| surface.mesh().triangle(nearest.face as usize));
        let normal = face.and_then(|face| face.area_normal().normalized()).unwrap_or_default();
        Finding::new(text, at, direction + normal * 0.9, (RANGES_IN_VIEW * self.range).max(1.5 * area.sqrt()))
    }
}
