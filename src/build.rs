//! Compiles Lua, and tells cargo what it cannot work out by itself.

use std::env;
use std::path::PathBuf;

const LUA_SETTINGS: &str = include_str!("engine/script/lua/settings.h");

/// The folders that `engine/assets/embedded.rs` puts in every build, and those that it adds for the program.
const EMBEDDED_IN_LIBRARY: &[&str] = &["scripts/lib"];
const EMBEDDED_IN_PROGRAM: &[&str] = &[
    "scripts/examples",
    "scripts/starter",
    "scripts/types",
    "assets/models",
    "assets/paths",
    "assets/sky",
    "assets/sounds",
];

/// The limits on nesting allow for the 8 MB of stack that other systems give a program. Windows gives it 1 or 2.
const STACK_BYTES: usize = 8 << 20;

fn main() {
    watch_folders(EMBEDDED_IN_LIBRARY);
    if env::var_os("CARGO_FEATURE_GRAPHICS").is_some() {
        watch_folders(EMBEDDED_IN_PROGRAM);
    }
    build_lua();
    if env::var_os("CARGO_CFG_WINDOWS").is_some() {
        enlarge_windows_stack();
    }
}

/// Cargo sees that an embedded file has changed, but not that one has been added to its folder.
fn watch_folders(folders: &[&str]) {
    for folder in folders {
        println!("cargo::rerun-if-changed={folder}");
    }
}

/// Builds the stock sources that mlua would, but with our settings.
fn build_lua() {
    let folder = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    // This script runs whenever an embedded file changes, and Lua need not be compiled again for that.
    let last_settings = folder.join("settings.h");
    let is_up_to_date = std::fs::read_to_string(&last_settings).is_ok_and(|settings| settings == LUA_SETTINGS);
    if !is_up_to_date {
        let flags = env::var("CFLAGS").unwrap_or_default();
        // SAFETY: no other thread is running. The environment is the only way to give lua-src a flag.
        unsafe { env::set_var("CFLAGS", format!("{flags} -Isrc/engine/script/lua -DLUA_USER_H=<settings.h>")) };
        lua_src::Build::new().out_dir(&folder).build(lua_src::Lua54);
        std::fs::write(last_settings, LUA_SETTINGS).expect("OUT_DIR can be written");
    }
    println!("cargo::rustc-link-search=native={}", folder.join("lib").display());
    // mlua comes later on the linker's command line, so the linker cannot yet tell which parts are needed.
    println!("cargo::rustc-link-lib=static:+whole-archive=lua5.4");
}

fn enlarge_windows_stack() {
    if env::var("CARGO_CFG_TARGET_ENV").is_ok_and(|toolchain| toolchain == "msvc") {
        println!("cargo::rustc-link-arg-bins=/STACK:{STACK_BYTES}");
    } else {
        println!("cargo::rustc-link-arg-bins=-Wl,--stack,{STACK_BYTES}");
    }
}
