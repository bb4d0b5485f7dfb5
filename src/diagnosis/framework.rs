//! The frameworks whose habits a trace's words allow for.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Framework {
    PyTorch,
    CuPy,
    Jax,
    TensorFlow,
    Rmm,
    Numba,
}

impl Framework {
    pub fn name(self) -> &'static str {
        match self {
            Self::PyTorch => "PyTorch",
            Self::CuPy => "CuPy",
            Self::Jax => "JAX",
            Self::TensorFlow => "TensorFlow",
            Self::Rmm => "RMM",
            Self::Numba => "Numba",
        }
    }

    /// Whether it keeps the memory that its arrays give back.
    pub fn caches(self) -> bool {
        self != Self::Numba
    }
}
