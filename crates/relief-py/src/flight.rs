//! A flight that is fed as it goes.

use std::path::PathBuf;
use std::sync::Mutex;

use numpy::PyReadonlyArray2;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use relief::geom::{Pose, Vec3};
use relief_jobs::hud::{Alert, FlightDeck, HudRequest, Level};
use relief_jobs::{CoordinateSystem, Error};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::call::Call;
use crate::convert::{Object, keys, mesh_arrays, picture, rows, table};
use crate::run::{exception, invalid, lock, run};

#[pyclass(frozen, module = "relief3d._core")]
pub struct Flight(Mutex<FlightDeck>);

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct SaveGround {
    output: Vec<PathBuf>,
}

/// One pose, as a row of a motion without headings.
fn pose_of(array: &PyReadonlyArray2<f64>) -> PyResult<Pose> {
    let numbers = array.as_slice()?;
    let motion = relief_io::motion_from_rows(numbers, numbers.len());
    motion.map(|motion| motion.poses()[0]).map_err(|error| invalid(error.cause()))
}

impl Flight {
    /// Feeds it on the calling thread, since that takes less time than waking another, and gives the new alerts.
    fn take<'py>(
        &self,
        py: Python<'py>,
        feed: impl FnOnce(&mut FlightDeck) -> Result<&[Alert], Error> + Send,
    ) -> PyResult<Object<'py>> {
        let deck = &mut *lock(py, &self.0);
        let alerts = py.detach(|| feed(deck)).map_err(|error| exception(&error, &relief_jobs::Speller::keywords()))?;
        keys(py, &alerts)
    }
}

#[pymethods]
impl Flight {
    #[new]
    fn new(py: Python<'_>, call: Call<HudRequest>) -> PyResult<Self> {
        call.run(py, FlightDeck::new).map(|deck| Self(Mutex::new(deck)))
    }

    fn move_to<'py>(&self, py: Python<'py>, t: f64, pose: PyReadonlyArray2<f64>) -> PyResult<Object<'py>> {
        let pose = pose_of(&pose)?;
        self.take(py, |deck| deck.move_to(t, pose))
    }

    fn wait<'py>(&self, py: Python<'py>, t: f64) -> PyResult<Object<'py>> {
        self.take(py, |deck| deck.wait(t))
    }

    /// Each row is a direction and a range.
    fn sense<'py>(&self, py: Python<'py>, origin: [f64; 3], beams: PyReadonlyArray2<f64>) -> PyResult<Object<'py>> {
        let beam =
            |[x, y, z, range]: [f64; 4]| (Vec3::new(x, y, z), (range > 0.0 && range.is_finite()).then_some(range));
        let beams: Vec<_> = rows::<_, [f64; 4], 4>(&beams)?.into_iter().map(beam).collect();
        self.take(py, |deck| deck.sense(origin.into(), &beams))
    }

    fn sweep<'py>(
        &self,
        py: Python<'py>,
        mount: PyReadonlyArray2<f64>,
        points: PyReadonlyArray2<f64>,
    ) -> PyResult<Object<'py>> {
        let mount = pose_of(&mount)?;
        let points = rows::<_, _, 3>(&points)?;
        self.take(py, |deck| deck.sweep(mount, points))
    }

    fn feed<'py>(&self, py: Python<'py>, data: &[u8]) -> PyResult<Object<'py>> {
        self.take(py, |deck| deck.feed(data))
    }

    fn alerts<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        keys(py, &lock(py, &self.0).flight().alerts())
    }

    /// How things stand.
    fn facts<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let deck = lock(py, &self.0);
        let flight = deck.flight();
        let now = flight.present();
        let facts = json!({
            "t": now.map(|now| now.time),
            "position": now.map(|now| now.pose.translation.to_array()),
            "alert": now.and_then(|now| now.stale_for.map(|_| Level::Stale).or(now.alert)),
            "impact_in": now.and_then(|now| now.impact).map(|(seconds, _)| seconds),
            "clearance": now.and_then(|now| now.clearance),
            "vehicle": flight.vehicle(),
            "kept": flight.scanner().terrain().vertex_count(),
            "origin": CoordinateSystem::from(flight.georeference()).origin,
        });
        keys(py, &facts)
    }

    fn lonlat<'py>(&self, py: Python<'py>, xy: PyReadonlyArray2<f64>) -> PyResult<Object<'py>> {
        let deck = lock(py, &self.0);
        let lonlat = |position| deck.flight().lonlat(position).unwrap_or([f64::NAN; 2]);
        table(py, rows::<_, [f64; 2], 2>(&xy)?.into_iter().map(lonlat).collect())
    }

    fn mesh<'py>(&self, py: Python<'py>) -> PyResult<(Object<'py>, Object<'py>)> {
        let deck = &mut *lock(py, &self.0);
        mesh_arrays(py, &run(py, move |_| Ok(deck.flight().scanner().to_mesh()))?)
    }

    fn picture<'py>(&self, py: Python<'py>) -> PyResult<(Object<'py>, Bound<'py, PyBytes>)> {
        let deck = &mut *lock(py, &self.0);
        picture(py, &run(py, |_| deck.picture())?)
    }

    fn chart<'py>(&self, py: Python<'py>, title: &str) -> PyResult<(Object<'py>, Bound<'py, PyBytes>)> {
        let deck = &mut *lock(py, &self.0);
        picture(py, &run(py, move |_| deck.chart(title))?)
    }

    fn save(&self, py: Python<'_>, call: Call<SaveGround>) -> PyResult<()> {
        let deck = &mut *lock(py, &self.0);
        call.run(py, move |SaveGround { output }, observer| deck.save(output, observer))
    }
}
