//! CUDA source, run step by step: the front end, the machine, the runtime API and the diagnosis.
