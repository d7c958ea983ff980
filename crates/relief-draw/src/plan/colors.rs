//! The colours of maps.

use crate::Color;

/// From the lowest land to the highest.
pub(super) const LAND: &[[u8; 3]] = &[
    [122, 170, 122],
    [166, 196, 136],
    [214, 218, 158],
    [234, 214, 156],
    [216, 180, 132],
    [198, 158, 130],
    [226, 212, 202],
];
/// From the deepest water to the shoalest.
pub(super) const WATER: &[[u8; 3]] = &[[28, 72, 138], [48, 116, 180], [96, 164, 210], [160, 208, 230], [216, 238, 244]];
/// From the deepest cut through no change to the highest fill.
pub(super) const CHANGE: &[[u8; 3]] =
    &[[178, 40, 44], [226, 112, 84], [248, 190, 160], [246, 246, 242], [170, 208, 230], [84, 152, 202], [34, 92, 166]];
pub(super) const CONTOUR: Color = Color::rgb([96, 62, 34]);
pub(super) const ISOBATH: Color = Color::rgb([14, 44, 88]);
/// Ground that is shown only to find one's way.
pub(super) const BARE: Color = Color::rgb([226, 224, 218]);
