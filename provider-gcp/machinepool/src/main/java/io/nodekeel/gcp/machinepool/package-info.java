/** Cluster API's {@code GCPMachinePool}: the resource, its validation and its controller. */
@NullMarked
package io.nodekeel.gcp.machinepool;

import org.jspecify.annotations.NullMarked;
