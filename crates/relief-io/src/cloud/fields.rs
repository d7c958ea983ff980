//! What a cloud holds for each point besides its position: colours, normals, intensity, names and the like.

use relief::geom::Vec3;

use crate::bytes::Scalar;
use crate::{Result, memory};

pub(super) const COLORS: [&str; 3] = ["red", "green", "blue"];
/// The other names of those, as keys.
const COLOR_KEYS: [[&str; 3]; 2] = [["r", "g", "b"], ["diffusered", "diffusegreen", "diffuseblue"]];
/// The components of the directions that turn with a cloud, as keys.
pub(crate) const DIRECTION_KEYS: [[&str; 3]; 3] =
    [["nx", "ny", "nz"], ["normalx", "normaly", "normalz"], ["waveformx", "waveformy", "waveformz"]];
const CLASS_KEYS: [&str; 2] = ["classification", "class"];

/// A name without what programs differ in: case, punctuation, and CloudCompare's prefix.
pub(crate) fn key_of(name: &str) -> String {
    let name = name.to_lowercase();
    name.strip_prefix("scalar_").unwrap_or(&name).chars().filter(|sign| sign.is_alphanumeric()).collect()
}

/// A number for each point.
#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub name: String,
    /// A type that holds each of them exactly.
    pub scalar: Scalar,
    pub values: Vec<f64>,
}

impl Field {
    pub fn empty(name: impl Into<String>, scalar: Scalar) -> Self {
        Self { name: name.into(), scalar, values: Vec::new() }
    }

    /// With the smallest of the usual types that holds the values.
    pub fn narrowest(name: impl Into<String>, values: Vec<f64>) -> Self {
        let holds_all = |scalar: &Scalar| values.iter().all(|&value| scalar.holds(value));
        let scalar = [Scalar::U8, Scalar::U16, Scalar::I32, Scalar::F32].into_iter().find(holds_all);
        Self { name: name.into(), scalar: scalar.unwrap_or(Scalar::F64), values }
    }
}

/// A text for each point.
#[derive(Clone, Debug, Default)]
pub(crate) struct TextField {
    pub name: String,
    joined: String,
    ends: Vec<usize>,
}

impl TextField {
    pub fn empty(name: String) -> Self {
        Self { name, ..Self::default() }
    }

    pub fn push(&mut self, text: &str) -> Result<()> {
        self.joined.try_reserve(text.len()).map_err(|_| memory::exhausted())?;
        self.joined.push_str(text);
        memory::push(&mut self.ends, self.joined.len())
    }

    pub fn get(&self, row: usize) -> &str {
        &self.joined[row.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[row]]
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        (0..self.ends.len()).map(|row| self.get(row))
    }
}

/// All have a row for each point.
#[derive(Clone, Debug, Default)]
pub(crate) struct Fields {
    pub numbers: Vec<Field>,
    pub texts: Vec<TextField>,
}

impl Fields {
    pub(super) fn of_colors(colors: &[[u8; 3]]) -> Self {
        let channel = |nth: usize| Field::narrowest(COLORS[nth], colors.iter().map(|rgb| rgb[nth].into()).collect());
        Self { numbers: (0..3).filter(|_| !colors.is_empty()).map(channel).collect(), texts: Vec::new() }
    }

    /// Adds a value to each field of numbers.
    pub fn push_row(&mut self, values: impl IntoIterator<Item = f64>) -> Result<()> {
        self.numbers.iter_mut().zip(values).try_for_each(|(field, value)| memory::push(&mut field.values, value))
    }

    /// Keeps only these rows.
    pub(super) fn select(&mut self, rows: &[usize]) -> Result<()> {
        for field in &mut self.numbers {
            field.values = memory::collect(rows.iter().map(|&row| field.values[row]))?;
        }
        for field in &mut self.texts {
            let all = std::mem::replace(field, TextField::empty(field.name.clone()));
            rows.iter().try_for_each(|&row| field.push(all.get(row)))?;
        }
        Ok(())
    }

    pub(super) fn find(&self, key: &str) -> Option<usize> {
        self.numbers.iter().position(|field| key_of(&field.name) == key)
    }

    fn find_three(&self, keys: [&str; 3]) -> Option<[usize; 3]> {
        Some([self.find(keys[0])?, self.find(keys[1])?, self.find(keys[2])?])
    }

    /// The field of LAS classes.
    pub(super) fn classes(&self) -> Option<usize> {
        let is_class = |value: &f64| Scalar::U8.holds(*value) || value.is_nan();
        CLASS_KEYS.iter().filter_map(|key| self.find(key)).find(|&nth| self.numbers[nth].values.iter().all(is_class))
    }

    /// The channels, once [`Self::unify_colors`] has given them 8 or 16 bits.
    pub(super) fn colors(&self) -> Option<[usize; 3]> {
        let is_unified = |nth: &usize| matches!(self.numbers[*nth].scalar, Scalar::U8 | Scalar::U16);
        self.find_three(COLORS).filter(|channels| channels.iter().all(is_unified))
    }

    /// Gives colours the names that most programs know, and 8 bits unless they use 16.
    pub(super) fn unify_colors(&mut self) {
        let Some(channels) = [COLORS].into_iter().chain(COLOR_KEYS).find_map(|keys| self.find_three(keys)) else {
            return;
        };
        let all = |test: &dyn Fn(f64) -> bool| {
            channels.iter().all(|&nth| self.numbers[nth].values.iter().all(|&value| test(value)))
        };
        let is_float = channels.iter().any(|&nth| matches!(self.numbers[nth].scalar, Scalar::F32 | Scalar::F64));
        let is_widened = |by: f64| all(&|value| Scalar::U8.holds(value / by));
        let (scalar, factor) = if is_float && all(&|value| (0.0..=1.0).contains(&value)) {
            // Most such floats were made from bytes.
            let is_of_bytes = all(&|value| (value * 255.0 - (value * 255.0).round()).abs() < 0.01);
            if is_of_bytes { (Scalar::U8, 255.0) } else { (Scalar::U16, 65535.0) }
        } else if let Some(by) = [1.0, 256.0, 257.0].into_iter().find(|&by| is_widened(by)) {
            (Scalar::U8, by.recip())
        } else if all(&|value| Scalar::U16.holds(value)) {
            (Scalar::U16, 1.0)
        } else {
            return;
        };
        for (nth, name) in channels.into_iter().zip(COLORS) {
            let field = &mut self.numbers[nth];
            field.values.iter_mut().for_each(|value| *value = (*value * factor).round());
            field.name = name.to_owned();
            field.scalar = scalar;
        }
    }

    /// Turns the normals, and any other directions.
    pub(super) fn turn(&mut self, turn: impl Fn(Vec3) -> Vec3) {
        for keys in DIRECTION_KEYS {
            let Some(axes) = self.find_three(keys) else { continue };
            for row in 0..self.numbers[axes[0]].values.len() {
                let turned = turn(axes.map(|nth| self.numbers[nth].values[row]).into());
                for (nth, value) in axes.into_iter().zip(turned.to_array()) {
                    self.numbers[nth].values[row] = f64::from(value as f32);
                }
            }
            axes.into_iter().for_each(|nth| self.numbers[nth].scalar = Scalar::F32);
        }
    }
}
