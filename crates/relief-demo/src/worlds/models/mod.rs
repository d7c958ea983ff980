//! The worlds' models, in metres. Each stands on the origin and faces along x.

mod figures;
mod kit;
pub(super) mod land;
mod machines;
mod plants;
mod things;

use kit::Kit;
use relief_io::MeshAsset;

/// The model of this name.
pub(super) fn make(name: &str) -> Option<MeshAsset> {
    let build: fn(&mut Kit) = match name {
        "hills" => land::hills,
        "farmland" => land::farmland,
        "pond" => land::pond,
        "soldier" => figures::soldier,
        "robot" => figures::robot,
        "cow" => figures::cow,
        "sheep" => figures::sheep,
        "pig" => figures::pig,
        "hen" => figures::hen,
        "tree" => plants::tree,
        "apple-tree" => plants::apple_tree,
        "pine" => plants::pine,
        "bush" => plants::bush,
        "sunflower" => plants::sunflower,
        "haystack" => plants::haystack,
        "helicopter" => machines::helicopter,
        "rotor" => machines::rotor,
        "helipad" => machines::helipad,
        "car" => machines::car,
        "windmill" => machines::windmill,
        "sails" => machines::sails,
        "roof" => things::roof,
        "gables" => things::gables,
        "window" => things::window,
        "doorway" => things::doorway,
        "railing" => things::railing,
        "barn-roof" => things::barn_roof,
        "barn-front" => things::barn_front,
        "table" => things::table,
        "sofa" => things::sofa,
        "bed" => things::bed,
        "shelves" => things::shelves,
        "barrel" => things::barrel,
        "crate" => things::wooden_crate,
        "bale" => things::bale,
        "tent" => things::tent,
        "lamp" => things::lamp,
        "flag" => things::flag,
        "fountain" => things::fountain,
        "fence" => things::fence,
        _ => return None,
    };
    let mut kit = Kit::default();
    build(&mut kit);
    kit.into_model()
}
