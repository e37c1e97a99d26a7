import { Module } from '@nestjs/common';
import { SandboxController } from './sandbox.controller.js';
import { Sandboxes } from './sandboxes.js';
import { WriterHeaders } from './writer-headers.js';
import { FaultHeader } from './fault-header.js';

/** Loaded only when LAB=on. Nothing outside this folder imports from it. */
@Module({
  controllers: [SandboxController],
  providers: [Sandboxes, WriterHeaders, FaultHeader],
})
export class LabModule {}
