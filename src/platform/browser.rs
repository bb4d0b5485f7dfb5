//! What the scripts in `web/` offer. Each function is described there.

use std::time::Duration;

use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = setTimeout)]
    fn set_timeout(callback: &JsValue, milliseconds: f64);
}

pub fn after(wait: Duration, work: impl FnOnce() + 'static) {
    set_timeout(&Closure::once_into_js(work), (wait.as_secs_f64() * 1000.0).ceil());
}

/// Hands the words of a panic to `tell`. After that the module traps.
pub fn on_panic(tell: fn(&str)) {
    std::panic::set_hook(Box::new(move |panic| {
        tell(panic.payload_as_str().unwrap_or("an internal error"));
    }));
}

pub mod files {
    use wasm_bindgen::prelude::*;

    #[wasm_bindgen(raw_module = "./files.js")]
    extern "C" {
        pub fn names() -> Vec<String>;
        #[wasm_bindgen(js_name = sizeOf)]
        pub fn size_of(name: &str) -> Option<f64>;
        #[wasm_bindgen(js_name = timeOf)]
        pub fn time_of(name: &str) -> Option<f64>;
        pub fn read(name: &str) -> Option<Vec<u8>>;
        pub fn keep(name: &str, bytes: &[u8]);
        pub fn remove(name: &str);
        pub fn hold(name: &str);
        pub fn download(name: &str, bytes: &[u8]);
        pub fn choose(accept: &str, answer: &JsValue);
    }
}

pub mod site {
    use wasm_bindgen::prelude::*;

    #[wasm_bindgen(raw_module = "./site.js")]
    extern "C" {
        #[wasm_bindgen(js_name = fetchAsset)]
        pub fn fetch_asset(name: &str, answer: &JsValue);
        #[wasm_bindgen(js_name = savesData)]
        pub fn saves_data() -> bool;
    }
}

pub mod tab {
    use wasm_bindgen::prelude::*;

    #[wasm_bindgen(raw_module = "./tab.js")]
    extern "C" {
        #[wasm_bindgen(js_name = setTitle)]
        pub fn set_title(title: &str);
        #[wasm_bindgen(js_name = setFullScreen)]
        pub fn set_full_screen(is_full: bool);
        #[wasm_bindgen(js_name = forgetAddress)]
        pub fn forget_address();
        #[wasm_bindgen(js_name = rememberScenes)]
        pub fn remember_scenes(origin: &str);
        #[wasm_bindgen(js_name = copyOnPlainHttp)]
        pub fn copy_on_plain_http(text: &str);
        #[wasm_bindgen(js_name = showCrash)]
        pub fn show_crash(cause: &str);
    }
}

/// The page's end of a Web Worker.
pub mod connection {
    use wasm_bindgen::prelude::*;

    #[wasm_bindgen(raw_module = "./connection.js")]
    extern "C" {
        pub type Connection;
        #[wasm_bindgen(constructor)]
        pub fn new(module: &str, on_frame: &JsValue, on_end: &JsValue) -> Connection;
        #[wasm_bindgen(method)]
        pub fn send(this: &Connection, frame: &[u8]);
        #[wasm_bindgen(method)]
        pub fn cancel(this: &Connection);
        #[wasm_bindgen(method)]
        pub fn close(this: &Connection);
    }
}

/// The Web Worker's own end.
pub mod line {
    use wasm_bindgen::prelude::*;

    #[wasm_bindgen(raw_module = "./line.js")]
    extern "C" {
        pub fn post(frame: &[u8]);
        #[wasm_bindgen(js_name = isCancelled)]
        pub fn is_cancelled() -> bool;
        pub fn end(cause: &str);
    }
}
