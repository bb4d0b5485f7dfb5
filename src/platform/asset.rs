//! Large files of `assets/`. The desktop's binary carries them, and a page fetches each when it is first wanted.

use std::task::Poll;

/// Made by [`bundled!`](crate::platform::bundled).
#[derive(Clone, Copy, Debug)]
pub struct Asset {
    /// Its path inside `assets/`.
    pub name: &'static str,
    #[cfg(not(target_family = "wasm"))]
    pub bytes: &'static [u8],
}

/// The [`Asset`] at a path inside `assets/`. `scripts/web` puts every `.loupe` file there on the site.
#[macro_export]
macro_rules! bundled {
    ($name:expr) => {
        $crate::platform::Asset {
            name: $name,
            #[cfg(not(target_family = "wasm"))]
            bytes: include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/", $name)),
        }
    };
}

impl Asset {
    /// The bytes, once they are there. `wake` is called when they come. The error is a sentence.
    pub fn poll(&self, wake: impl FnOnce() + 'static) -> Poll<Result<&'static [u8], String>> {
        #[cfg(target_family = "wasm")]
        return fetched::poll(self.name, wake);
        #[cfg(not(target_family = "wasm"))]
        {
            drop(wake);
            Poll::Ready(Ok(self.bytes))
        }
    }
}

#[cfg(target_family = "wasm")]
mod fetched {
    use std::cell::RefCell;
    use std::collections::HashMap;
    use std::task::Poll;

    use wasm_bindgen::closure::Closure;

    use crate::platform::browser::site;

    type Answer = Poll<Result<&'static [u8], String>>;

    thread_local! {
        static ASKED: RefCell<HashMap<&'static str, Answer>> = RefCell::default();
    }

    pub fn poll(name: &'static str, wake: impl FnOnce() + 'static) -> Answer {
        let fetch = || {
            let answer = move |bytes: Vec<u8>, problem: Option<String>| {
                let result = problem.map_or_else(|| Ok(&*bytes.leak()), Err);
                ASKED.with_borrow_mut(|asked| asked.insert(name, Poll::Ready(result)));
                wake();
            };
            site::fetch_asset(name, &Closure::once_into_js(answer));
            Poll::Pending
        };
        ASKED.with_borrow_mut(|asked| asked.entry(name).or_insert_with(fetch).clone())
    }
}
