//! The page that shows an assembly's clashes.

use relief_draw::curves::{DistanceCurve, distance_charts};
use relief_draw::legend::{measure, place, with_unit};
use relief_draw::report::Report;

use super::result::{ClashPair, Clashes};
use crate::inspection::{MOST_FINDINGS, made_by};
use crate::observer::stage;
use crate::{Observer, Result};

/// A chart has its pair's distance at the ends of so many even steps, at its first failure and at its worst.
const CHART_STEPS: usize = 240;
/// It reaches this many ranges high, so that it shows the approach.
const CHART_RANGES: f64 = 3.0;
/// So many charts make one picture, so that a page can break between them.
const CHARTS_IN_A_PICTURE: usize = 4;
/// The table lists so many pairs.
const MOST_ROWS: usize = 1000;

impl Clashes {
    /// A time, to about a ten-thousandth of the motion.
    pub(super) fn time(&self, time: f64) -> String {
        let ends = self.even_times(1);
        let decimals = (3.0 - (ends[1] - ends[0]).max(1e-6).log10().floor()).max(0.0) as usize;
        format!("{time:.decimals$}")
    }

    pub(super) fn report(&self, ignore: &[String], observer: &dyn Observer) -> Result<Report> {
        let mut report = Report::new("Clash report", &self.prepared.title);
        report.verdict(self.failing().next().is_none(), self.verdict());
        let intersecting = self.pairs.iter().filter(|pair| pair.intersecting).count();
        let figures = [
            ("parts".to_owned(), self.parts.len().to_string()),
            ("pairs intersect".to_owned(), intersecting.to_string()),
            (format!("more come within {}", self.length(self.reach())), (self.pairs.len() - intersecting).to_string()),
        ];
        let closest = self.pairs.first().map(|worst| ("at the closest".to_owned(), self.length(worst.closest)));
        report.figures(figures.into_iter().chain(closest));
        report.view(&self.moving_exhibit()?);
        if !self.pairs.is_empty() {
            self.add_pairs(&mut report);
        }
        let curves = self.curves(observer)?;
        if !curves.is_empty() {
            report.heading(format!("{} against time", with_unit("Least distance", &self.prepared.unit)));
            report.text(format!(
                "Each line joins {} evenly spaced moments, the first failure and the worst moment, which has a dot. Below \
                 zero it is the depth. The figures above also cover all between those moments.",
                CHART_STEPS + 1
            ));
            for some in curves.chunks(CHARTS_IN_A_PICTURE) {
                let charts = distance_charts(some, self.chart_reach(), self.options.require.unwrap_or(0.0));
                report.pictures([("The least distance of pairs against time", &charts)]);
            }
        }
        report.heading("Settings");
        let ends = self.even_times(1);
        let motion =
            format!("{} rows, from t = {} to {}", self.motion.times().len(), self.time(ends[0]), self.time(ends[1]));
        let settings = [
            Some(("Range", self.length(self.range))),
            self.options.require.map(|required| ("Required", self.length(required))),
            self.motion.is_moving().then_some(("Joints", motion)),
            (!ignore.is_empty()).then(|| ("Left out", ignore.join("; "))),
            Some(("Made by", made_by())),
        ];
        report.list(settings.into_iter().flatten());
        Ok(report)
    }

    /// The distance within which every pair is listed.
    fn reach(&self) -> f64 {
        self.range.max(self.options.require.unwrap_or(0.0))
    }

    fn chart_reach(&self) -> f64 {
        CHART_RANGES * if self.reach() > 0.0 { self.reach() } else { self.prepared.assembly().usual_range() }
    }

    fn verdict(&self) -> String {
        let Some(worst) = self.failing().next() else {
            return match self.options.require {
                Some(required) => format!("Every pair keeps the required {}.", self.length(required)),
                None => "No parts intersect.".to_owned(),
            };
        };
        let is_one = self.failing().count() == 1;
        let count = if is_one { "One pair".to_owned() } else { format!("{} pairs", self.failing().count()) };
        let fault = match self.options.require {
            Some(required) => {
                format!("{} not keep the required {}", if is_one { "does" } else { "do" }, self.length(required))
            }
            None => format!("intersect{}", if is_one { "s" } else { "" }),
        };
        let first = self.failing().filter_map(|pair| pair.first_t).reduce(f64::min).filter(|_| self.motion.is_moving());
        let when = first.map(|time| format!(", first at t = {}", self.time(time))).unwrap_or_default();
        format!("{count} {fault}{when}. At the worst, {} are {}.", worst.names(), self.in_words(worst))
    }

    fn add_pairs(&self, report: &mut Report) {
        report.heading("Pairs");
        let finest = self.prepared.assembly().bounds().size().length() / 1e3;
        let of_motion = |cells: [String; 2]| cells.into_iter().filter(|_| self.motion.is_moving());
        let row = |(pair, number): (&ClashPair, usize)| {
            let volume = pair.volume.filter(|_| pair.intersecting).map(|it| measure(it, &self.prepared.unit, '³'));
            let first = pair.first_t.map(|time| self.time(time)).unwrap_or_default();
            let [a, b] = [&pair.a, &pair.b].map(String::clone);
            let cells =
                [number.to_string(), a, b, self.in_words(pair), volume.unwrap_or_default(), place(pair.at, finest)];
            cells.into_iter().chain(of_motion([self.time(pair.t), first])).collect()
        };
        let headings = ["No.", "Part", "Part", "Closest", "Common volume", "Place"].map(String::from);
        let headings = headings.into_iter().chain(of_motion(["At time", "First fails"].map(String::from)));
        report.table(headings.collect(), self.pairs.iter().zip(1..=MOST_ROWS).map(row).collect());
        if self.pairs.len() > MOST_ROWS {
            report.text(format!("A .csv output lists all {}.", self.pairs.len()));
        }
    }

    /// The curve of each finding whose parts move against each other.
    fn curves(&self, observer: &dyn Observer) -> Result<Vec<DistanceCurve>> {
        let assembly = self.prepared.assembly();
        let mut curves = Vec::new();
        for (pair, number) in self.pairs.iter().zip(1..=MOST_FINDINGS) {
            let clash = pair.clash();
            if !assembly.moves(&self.motion, clash.parts) {
                continue;
            }
            let mut times = self.even_times(CHART_STEPS);
            times.extend(clash.first_time);
            times.retain(|&time| time != clash.time);
            let distances = assembly.distances(
                &self.motion,
                clash.parts,
                &times,
                self.chart_reach(),
                &stage(observer, "charting"),
            )?;
            // No coarse depth is shown below the exact one.
            let shown =
                distances.into_iter().map(|distance| distance.map(|distance| distance.max(clash.closest.next_up())));
            let mut samples: Vec<_> = times.into_iter().zip(shown).chain([(clash.time, Some(clash.closest))]).collect();
            samples.sort_by(|a, b| a.0.total_cmp(&b.0));
            curves.push(DistanceCurve { title: format!("{number}. {}", pair.names()), samples });
        }
        Ok(curves)
    }
}
