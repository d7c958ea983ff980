//! Cumulative distance maps on a GPU.
//!
//! One submission draws up to 64 poses, each into its own slot of one depth and stencil texture:
//!
//! 1. Clusters of the moving part's triangles that cannot come within reach of the fixed part are left out.
//! 2. The others are drawn. Depth keeps each cell's lowest face, and the stencil whether that looks down.
//! 3. Where it does and lies over the fixed part's top span, its height gives the gap. Other cells are tangled.
//! 4. The clusters over tangled cells are drawn again, and list every crossing there.
//! 5. Each cell goes through the poses in order, pairs spans as the processor does, and adds to its totals.
//!
//! The totals stay on the device until a page is done.

mod device;
mod page;
mod part;
mod slots;
mod stages;
#[cfg(test)]
mod tests;

use std::sync::{Mutex, PoisonError};

use relief::gap::GapError;
use relief::gap::MapBackend;
use relief::gap::protocol::{PageTotals, PageWork};

pub use device::Adapters;
use device::Device;
use page::PageDrawing;
use part::LoadedPart;
use slots::{SIDE, Slots};
use stages::Stages;

/// Draws distance maps on a graphics adapter. Pass it to [`Study::draw`](relief::gap::Study::draw).
///
/// Corners snap to the same grid as on the processor and edges belong to the same triangles, so the two differ only by
/// rounding.
pub struct GpuMaps {
    device: Device,
    stages: Stages,
    /// The moving part of the latest page. Its lock lets one page at a time use the device's memory.
    part: Mutex<Option<LoadedPart>>,
}

impl GpuMaps {
    /// Starts the fastest of these adapters. `WGPU_ADAPTER_NAME` and `WGPU_BACKEND` narrow the choice.
    pub fn open(adapters: Adapters) -> Result<Self, GapError> {
        let device = Device::open(adapters)?;
        let stages = Stages::new(&device);
        device.check()?;
        Ok(Self { device, stages, part: Mutex::new(None) })
    }

    /// The adapter's name, and the interface through which it is used.
    pub fn adapter(&self) -> &str {
        &self.device.name
    }

    /// Whether the processor stands in for a GPU.
    pub fn is_software(&self) -> bool {
        self.device.software
    }
}

impl MapBackend for GpuMaps {
    fn page_side(&self) -> usize {
        SIDE
    }

    fn draw(&self, work: &PageWork) -> Result<PageTotals, GapError> {
        let mut loaded = self.part.lock().unwrap_or_else(PoisonError::into_inner);
        let part = match loaded.take().filter(|part| part.is(work.moving_part())) {
            Some(part) => loaded.insert(part),
            None => loaded.insert(LoadedPart::new(&self.device, work.moving_part())?),
        };
        let page = PageDrawing::new(&self.device, &self.stages, part, work)?;
        let mut slots = Slots::new(work, part.cluster_count, self.device.largest_buffer());
        let mut first_try = true;
        // How many crossings the tangled cells have is known only afterwards. A page that ran out is drawn again.
        loop {
            match page.draw(&slots, first_try)? {
                Ok(totals) => return Ok(totals),
                Err(shortage) => slots.make_room(shortage)?,
            }
            first_try = false;
        }
    }
}
