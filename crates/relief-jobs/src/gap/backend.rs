//! Choosing where maps are drawn.

use relief::gap::Study;
use relief::gap::backend::{self, Cpu};
use serde::Serialize;

use crate::{Error, Result};

/// Where maps are drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Backend {
    /// On the processor.
    #[default]
    Cpu,
    /// On a graphics adapter, be it a software one.
    Gpu,
    /// On a real graphics adapter if the job repays its start, and otherwise on the processor.
    Auto,
}

impl Backend {
    /// What draws this study's maps, and which kind that is.
    pub(crate) fn start(self, _study: &Study) -> Result<(Box<dyn backend::Backend>, Self)> {
        match self {
            Self::Cpu | Self::Auto => Ok((Box::new(Cpu), Self::Cpu)),
            Self::Gpu => Err(Error::invalid("this build has no GPU backend; use --backend cpu")),
        }
    }
}
