//! The report of a volume: its figures, its map and its basis.

use relief_draw::Canvas;
use relief_draw::legend::{grouped, in_full, percent, quantity};
use relief_draw::report::Report;

use super::site::Base;
use super::{PolygonVolume, Quantities, Volumes};
use crate::file_name;
use crate::scan::Ground;

const CUBIC_FEET_IN_YARD: f64 = 27.0;

fn described(ground: &Ground) -> String {
    let [vertices, faces] =
        [ground.mesh.vertices().len(), ground.mesh.faces().len()].map(|count| grouped(count as f64, 0));
    format!("{}: {vertices} points, {faces} triangles", ground.name)
}

impl Volumes {
    pub(super) fn report(&self, map: &Canvas) -> Report {
        let unit = self.framing.unit();
        let volume = |volume: f64| in_full(volume, unit, '³');
        let area = |area: f64| in_full(area, unit, '²');
        let Quantities { cut, fill, net, deepest_cut, highest_fill, .. } = self.quantities;
        let mut report = Report::new("Volume report", self.site.subject());
        report.figures([
            ("cut", volume(cut)),
            ("fill", volume(fill)),
            ("net: fill less cut", volume(net)),
            ("area in plan", area(self.quantities.area)),
        ]);
        if unit.ends_with("ft") {
            let [cut, fill, net] = [cut, fill, net].map(|feet| in_full(feet / CUBIC_FEET_IN_YARD, "yd", '³'));
            report.text(format!("In cubic yards, the cut is {cut}, the fill {fill} and the net {net}."));
        }
        if let Some(share) = self.site.uncovered() {
            report.verdict(
                false,
                format!("{} of the boundary has no ground to measure, and is not in the figures.", percent(share)),
            );
        }
        if !self.polygons.is_empty() {
            report.heading("By polygon");
            let row = |PolygonVolume { name, quantities: own }: &PolygonVolume| {
                vec![
                    name.clone(),
                    volume(own.cut),
                    volume(own.fill),
                    volume(own.net),
                    area(own.area),
                    quantity(own.highest_fill, unit),
                ]
            };
            let headings = ["Polygon", "Cut", "Fill", "Net", "Area", "Highest fill"];
            report.table(headings.map(String::from).into(), self.polygons.iter().map(row).collect());
        }

        report.heading("Cut and fill");
        let base = match &self.site.base {
            Base::Terrain(before) => described(before),
            Base::Level(level) => format!("A level surface at {level} {unit}"),
            Base::Rims => "The surface that spans the boundary's rim, where that lies on the ground".to_owned(),
        };
        let extreme = |most: f64, meaning: &str, none: &str| {
            if most > 0.0 { format!("{meaning}, by up to {}.", quantity(most, unit)) } else { none.to_owned() }
        };
        let red = extreme(deepest_cut, "Red is cut, where the ground is lower than the base", "There is no cut.");
        let blue = extreme(highest_fill, "Blue is fill, where the ground is higher than the base", "There is no fill.");
        report.text(format!("{red} {blue}"));
        report.pictures([("The change in height", map)]);

        report.heading("Basis");
        let known = |text: String| if text.is_empty() { "Not stated by the files".to_owned() } else { text };
        let boundary = file_name(&self.site.parcels.name);
        report.list([
            ("Ground", described(&self.site.ground)),
            ("Base", base),
            (
                "Boundary",
                if boundary.is_empty() {
                    "None: all ground that both cover".to_owned()
                } else {
                    boundary.replace('`', "")
                },
            ),
            ("Unit", known(unit.to_owned())),
            ("Reference system", known(self.framing.system())),
            (
                "Method",
                "Exact between the triangles of the two surfaces, without a grid. No bulking or compaction is applied."
                    .to_owned(),
            ),
            ("Made by", format!("Relief {}", env!("CARGO_PKG_VERSION"))),
        ]);
        report
    }
}
