//! Serde and JSON Schema for the types that are not written as their fields.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::geom::Vec3;
use crate::terrain::Gradient;

/// A figure that is NaN does not apply, and gets no key.
pub(crate) fn is_absent(figure: &f64) -> bool {
    figure.is_nan()
}

/// As `[x, y, z]`.
impl Serialize for Vec3 {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        // Adding zero turns −0 into 0, which no reader wants to see.
        (*self + Self::ZERO).to_array().serialize(to)
    }
}

impl<'de> Deserialize<'de> for Vec3 {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        <[f64; 3]>::deserialize(from).map(Self::from)
    }
}

/// From its text.
impl<'de> Deserialize<'de> for Gradient {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        String::deserialize(from)?.parse().map_err(de::Error::custom)
    }
}

macro_rules! schema_of {
    ($ours:ty = $written:ty) => {
        impl JsonSchema for $ours {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> Cow<'static, str> {
                stringify!($ours).into()
            }

            fn json_schema(generator: &mut SchemaGenerator) -> Schema {
                <$written>::json_schema(generator)
            }
        }
    };
}

schema_of!(Vec3 = [f64; 3]);
schema_of!(Gradient = String);
