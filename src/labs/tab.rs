//! The window's tabs. They are named this low down so that each job can say which one it works for.

/// Lists each tab once: the enum, their order, and their titles.
macro_rules! tabs {
    ($($tab:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Tab {
            $($tab,)*
        }

        impl Tab {
            /// From left to right.
            pub const ALL: &[Self] = &[$(Self::$tab,)*];

            /// Its label. Settings files and links hold it too, so it never changes.
            pub fn title(self) -> &'static str {
                match self { $(Self::$tab => stringify!($tab),)* }
            }
        }
    };
}

tabs! {
    Layout,
    Copies,
    Mapping,
    Transfers,
    Kernels,
    Program,
    Trace,
    Device,
}

impl Tab {
    pub fn titled(title: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|tab| tab.title() == title)
    }
}
