//! The jobs that Python has, as JSON Schemas, from which `scripts/stubs` writes their functions and classes.

use std::any::TypeId;
use std::path::PathBuf;

use relief_jobs::{ReadOptions, adjust, articulate, gap, height, hud, info, render, scan, sense, survey, walk};
use relief_jobs::{align, clash, compare, occlude, thickness};
use relief_jobs::{classify, contours, volume};
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema};
use serde_json::{Value, json};

pub fn describe(program: &clap::Command) -> Value {
    json!({
        "jobs": [
            job::<info::InfoRequest, info::Info>(program, "info"),
            job::<scan::ScanRequest, scan::Scan>(program, "scan"),
            job::<height::HeightRequest, height::Heights>(program, "height"),
            job::<classify::ClassifyRequest, classify::Classified>(program, "classify"),
            job::<contours::ContoursRequest, contours::Contours>(program, "contours"),
            job::<volume::VolumeRequest, volume::Volumes>(program, "volume"),
            job::<gap::GapRequest, gap::Measured>(program, "gap"),
            job::<articulate::ArticulateRequest, articulate::Articulated>(program, "articulate"),
            job::<adjust::AdjustRequest, adjust::Adjusted>(program, "adjust"),
            job::<clash::ClashRequest, clash::Clashes>(program, "clash"),
            job::<align::AlignRequest, align::Aligned>(program, "align"),
            job::<occlude::OccludeRequest, occlude::Occluded>(program, "occlude"),
            job::<compare::CompareRequest, compare::Deviation>(program, "compare"),
            job::<thickness::ThicknessRequest, thickness::WallThickness>(program, "thickness"),
            job::<render::RenderRequest, render::Rendered>(program, "render"),
            job::<sense::SenseRequest, sense::Sensed>(program, "sense"),
            job::<hud::HudRequest, hud::Hud>(program, "hud"),
            job::<walk::WalkRequest, walk::Walked>(program, "walk"),
            job::<survey::SurveyRequest, survey::Survey>(program, "survey"),
        ],
        "groups": {
            "ReadOptions": request::<ReadOptions>(),
            "GapOptions": request::<gap::StudyOptions>(),
            "ThinningOptions": request::<scan::ThinningOptions>(),
            "ExportOptions": request::<scan::ExportOptions>(),
            "PaintOptions": request::<render::PaintOptions>(),
            "ViewOptions": request::<render::ViewOptions>(),
            "FlightOptions": flight_options(),
            "BodyOptions": request::<walk::BodyOptions>(),
        },
    })
}

/// What a flight that is fed by hand takes of the hud job's options.
fn flight_options() -> Value {
    let mut schema = request::<hud::HudRequest>().to_value();
    schema["description"] = "The keyword arguments of `Flight`.".into();
    if let Some(fields) = schema["properties"].as_object_mut() {
        fields.retain(|name, _| !["source", "output", "chart", "fps", "idle_exit"].contains(&name.as_str()));
    }
    schema
}

fn request<Request: JsonSchema>() -> Schema {
    let settings = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
    settings.into_generator().into_root_schema_for::<Request>()
}

fn job<Request: JsonSchema, Response: JsonSchema>(program: &clap::Command, name: &str) -> Value {
    let fields = |wanted: fn(&clap::Arg) -> bool| -> Vec<&str> {
        let flags = program.find_subcommand(name).into_iter().flat_map(clap::Command::get_arguments);
        flags.filter(|flag| wanted(flag)).map(|flag| flag.get_id().as_str()).collect()
    };
    json!({
        "name": name,
        "positional": fields(clap::Arg::is_positional),
        "required": fields(clap::Arg::is_required_set),
        "paths": fields(|flag| flag.get_value_parser().type_id() == TypeId::of::<PathBuf>()),
        "request": request::<Request>(),
        "response": SchemaSettings::default().for_serialize().into_generator().into_root_schema_for::<Response>(),
    })
}
