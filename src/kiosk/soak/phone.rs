//! A visitor's phone on their take-home page, which may hang up at any moment.

use std::io::{self, Read, Write};
use std::net::TcpStream;

pub struct Phone {
    host: String,
    /// Of the page, with a slash at its end.
    path: String,
}

impl Phone {
    pub fn at(link: &str) -> Option<Self> {
        let (host, path) = link.strip_prefix("http://")?.split_once('/')?;
        Some(Self { host: host.into(), path: path.into() })
    }

    /// None if the page does not have that file yet.
    pub fn get(&self, name: &str) -> io::Result<Option<Vec<u8>>> {
        let mut reply = Vec::new();
        self.ask("GET", name)?.read_to_end(&mut reply)?;
        let head_end = reply.windows(4).position(|bytes| bytes == b"\r\n\r\n");
        let is_found = reply.starts_with(b"HTTP/1.0 200");
        Ok(head_end.filter(|_| is_found).map(|end| reply.split_off(end + 4)))
    }

    pub fn hang_up_in(&self, name: &str) -> io::Result<()> {
        self.ask("GET", name)?.read_exact(&mut [0; 1000])
    }

    pub fn delete(&self) -> io::Result<()> {
        io::copy(&mut self.ask("POST", "delete")?, &mut io::sink()).map(drop)
    }

    /// In HTTP/1.0, where a reply is never in chunks and ends with the connection.
    fn ask(&self, method: &str, name: &str) -> io::Result<TcpStream> {
        let mut stream = TcpStream::connect(&self.host)?;
        stream.set_read_timeout(Some(super::STUCK_AFTER))?;
        stream.write_all(format!("{method} /{}{name} HTTP/1.0\r\n\r\n", self.path).as_bytes())?;
        Ok(stream)
    }
}
