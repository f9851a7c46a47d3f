/** An application that runs the GCPMachinePool controller. */
@NullMarked
package io.nodekeel.examples.machinepool;

import org.jspecify.annotations.NullMarked;
