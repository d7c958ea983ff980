//! A character's moves from a table.

use super::Table;
use super::vocabulary::{Measure, Role};
use crate::{Error, Metadata, Result, limits, memory};

const FORM: &str = "head the columns dt,vx,vy,jump";

/// What a character wants for one step.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Move {
    /// The step's length in seconds; never negative.
    pub dt: f64,
    /// The wanted velocity along x and y.
    pub velocity: [f64; 2],
    /// Whether to jump.
    pub jump: bool,
}

impl Move {
    /// A step of `dt` seconds.
    pub fn new(dt: f64, velocity: [f64; 2], jump: bool) -> Self {
        Self { dt, velocity, jump }
    }
}

pub(crate) fn read(mut table: Table, metadata: &mut Metadata) -> Result<Vec<Move>> {
    table.check_headings_fit()?;
    let numeric = &table.layout.numeric;
    let [dt, vx, vy, jump] = match table.columns([Role::Step, Role::Velocity(0), Role::Velocity(1), Role::Jump])? {
        _ if table.layout.headings.is_empty() && matches!(numeric.len(), 3 | 4) => {
            [0, 1, 2, 3].map(|i| numeric.get(i).copied().or((i < table.layout.width).then_some(i)))
        }
        found @ [Some(_), Some(_), Some(_), _] => found,
        _ => return Err(table.error("it has no columns dt, vx and vy", FORM)),
    };
    let unknown = table.unknown_columns(&[dt, vx, vy]);
    if jump.is_none() && !unknown.is_empty() {
        let cause = format!("{} may hold the jumps, but no such heading is known", table.labels(&unknown));
        return Err(table.error(cause, format!("remove what is no part of a move, and {FORM}")));
    }
    for column in [vx, vy] {
        table.unit(column, "m/s or no unit", |measure| (measure == Measure::MetresPerSecond).then_some(()))?;
    }
    let seconds = table.seconds(dt)?;
    let mut moves = Vec::new();
    while table.next_row()? {
        let Some([dt, vx, vy]) = table.numbers([dt, vx, vy])? else {
            table.skip_row();
            continue;
        };
        if dt < 0.0 || dt.max(vx.abs()).max(vy.abs()) > limits::COORDINATE {
            return Err(
                table.error("dt is negative, or a value is absurdly large", "give seconds and lengths per second")
            );
        }
        let jump = jump.map(|column| table.flag(column)).transpose()?;
        memory::push(&mut moves, Move { dt: dt * seconds, velocity: [vx, vy], jump: jump.unwrap_or(false) })?;
    }
    table.report(metadata);
    if moves.is_empty() {
        Err(Error::new("it has no moves", "give a row of dt,vx,vy,jump for each step"))
    } else {
        Ok(moves)
    }
}

impl Table {
    /// Yes or no, as a number or as spreadsheets write it. An empty cell is no.
    fn flag(&mut self, column: usize) -> Result<bool> {
        let is_any = |words: &str| words.split(' ').any(|word| self.cell(column).eq_ignore_ascii_case(word.as_bytes()));
        match (is_any("true yes y wahr vrai verdadero"), is_any("false no n falsch faux falso")) {
            (false, false) => Ok(self.number(column)?.is_some_and(|value| value != 0.0)),
            (yes, _) => Ok(yes),
        }
    }
}
