//! A report's 3D view, used in a browser as a person would.

use relief::geom::{Aabb, Vec3, shapes};
use serde_json::json;

use crate::browser::Browser;
use crate::relief;
use crate::scans::write_mesh;

const CANVAS: &str = ".stage canvas";
const MIDDLE: [f64; 2] = [0.5, 0.5];

impl Browser {
    fn settle(&mut self) {
        self.until(".view[data-ready][aria-busy=false]");
    }

    /// The heading and the place that the pointer reads at these shares of the picture.
    fn read(&mut self, shares: [f64; 2]) -> (String, Vec3) {
        self.settle();
        let [x, y] = self.place(CANVAS, shares);
        self.point([x + 1.0, y]);
        self.point([x, y]);
        self.until(".reading:not([hidden])");
        let lines = self.evaluate("[...document.querySelector('.reading').childNodes].map(node => node.textContent)");
        let [heading, place]: [String; 2] = serde_json::from_value(lines).unwrap();
        let place: [f64; 3] = serde_json::from_str(&format!("[{}]", place.replace('−', "-"))).unwrap();
        (heading, place.into())
    }

    fn middle_color(&mut self) -> [u8; 3] {
        let copy = "const flat = new OffscreenCanvas(9, 9).getContext('2d'); \
            flat.drawImage(canvas, -Math.round(canvas.width / 2), -Math.round(canvas.height / 2)); \
            return [...flat.getImageData(0, 0, 1, 1).data.slice(0, 3)]";
        serde_json::from_value(self.evaluate(&format!("(canvas => {{ {copy} }})(document.querySelector({CANVAS:?}))")))
            .unwrap()
    }
}

#[test]
fn it_turns_zooms_reads_flies_plays_and_prints_at_survey_coordinates() {
    let folder = tempfile::tempdir().unwrap();
    let site = Vec3::new(636_000.0, 4_852_000.0, 100.0);
    let block =
        |low: [f64; 3], high: [f64; 3]| shapes::cuboid(Aabb::new(site + low.into(), site + high.into())).unwrap();
    let markup = "\"><b>&amp;'.ply";
    let mut plate = block([-10.0, -10.0, -2.0], [10.0, 10.0, 0.0]);
    plate.append(&block([4.0, -1.0, -1.0], [6.0, 1.0, 0.6]));
    write_mesh(&folder, "plate.ply", &plate);
    write_mesh(&folder, markup, &block([-8.0, -3.0, 0.5], [-4.0, 3.0, 2.0]));
    let flags = "--slide 11,0,0 --direction 0,0,1 --cell 0.1 --range 0.8 --contact 0.1 --unit-name mm";
    relief(&folder, &format!("gap plate.ply {markup} {flags} -o report.html")).unwrap();

    let mut page = Browser::open(&folder.path().join("report.html"));
    let (heading, at) = page.read(MIDDLE);
    assert!(heading == "Gap 0.500 mm" && (at.z - site.z).abs() < 0.01 && at.distance(site) < 2.0, "{heading} {at:?}");
    assert_eq!(page.read([0.5, 0.2]).0, "nothing near");
    assert_eq!(page.evaluate("document.querySelector('.parts label:last-child span').textContent"), markup);

    let apart = |page: &mut Browser| page.read(MIDDLE).1.distance(page.read([0.6, 0.5]).1);
    let before = apart(&mut page);
    let [x, y] = page.place(CANVAS, MIDDLE);
    page.call("Input.dispatchMouseEvent", json!({"type": "mouseWheel", "x": x, "y": y, "deltaX": 0, "deltaY": -400}));
    assert!((0..50).any(|_| apart(&mut page) < 0.6 * before), "the wheel does not zoom");
    for _ in 0..3 {
        page.drag([x - 75.0, y], [x + 75.0, y]);
    }
    assert!((page.read(MIDDLE).1.z - (site.z - 2.0)).abs() < 0.01, "half a turn shows the underside");

    page.click(".findings button", MIDDLE);
    page.until(".findings [aria-pressed=true]");
    let (_, at) = page.read(MIDDLE);
    assert!((at - site - Vec3::new(5.0, 0.0, 0.5)).abs().max_element() < 1.1, "{at:?}");
    let time =
        |page: &mut Browser| page.evaluate("document.querySelector('.time input').valueAsNumber").as_f64().unwrap();
    assert!(time(&mut page) > 8.0 / 11.0 - 0.01, "the parts first meet when the slider has gone 8");

    page.click(".home", MIDDLE);
    page.click(".time input", [0.01, 0.5]);
    page.settle();
    let [red, green, blue] = page.middle_color();
    assert!(red > 200 && (110..220).contains(&green) && blue < 90, "a gap of 0.5 is orange, not {red} {green} {blue}");
    page.evaluate(
        "(list => (list.value = 'solid', list.onchange()))(document.querySelector('.parts label:last-child select'))",
    );
    page.click(".time input", [0.545, 0.5]);
    assert_eq!(page.read(MIDDLE).0, markup, "the moving part has come over the middle");

    page.call("Emulation.setEmulatedMedia", json!({"media": "print"}));
    let shown = page.evaluate("['.side', '.stage canvas'].map(name => document.querySelector(name).checkVisibility())");
    assert_eq!(shown, json!([false, true]));
}
