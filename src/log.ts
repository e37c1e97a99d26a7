import { pino } from 'pino';

export const log = pino({
  timestamp: pino.stdTimeFunctions.isoTime,
  formatters: { level: (level) => ({ level }) },
  // Drivers hang their client, and with it a password, on some errors: log only the harmless parts.
  serializers: { err: ({ message, code, stack }: Error & { code?: unknown }) => ({ message, code, stack }) },
});
