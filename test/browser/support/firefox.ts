import puppeteer, { type Browser } from 'puppeteer-core';
import { deadEndProxy } from './dead-end.js';
import { findProgram } from './programs.js';

/** Starts a headless Firefox, from FIREFOX_BIN or PATH. Playwright drives only its own build. The caller closes it. */
export async function launchFirefox(): Promise<Browser> {
  const executablePath = findProgram('FIREFOX_BIN', ['firefox-esr', 'firefox'], 'firefox-esr');
  const proxy = await deadEndProxy();
  const extraPrefsFirefox = {
    'network.proxy.type': 1,
    'network.proxy.http': '127.0.0.1',
    'network.proxy.http_port': proxy.port,
    'network.proxy.ssl': '127.0.0.1',
    'network.proxy.ssl_port': proxy.port,
    // Firefox would otherwise go round a proxy that fails, and look names up by itself.
    'network.proxy.failover_direct': false,
    'network.proxy.allow_bypass': false,
    'network.dns.disabled': true,
  };
  try {
    const browser = await puppeteer.launch({
      browser: 'firefox',
      executablePath,
      extraPrefsFirefox,
      timeout: 120_000,
    });
    return browser.once('disconnected', proxy.close);
  } catch (error) {
    proxy.close();
    throw error;
  }
}
