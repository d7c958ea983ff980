//! Pictures and reports, drawn without a GPU.
