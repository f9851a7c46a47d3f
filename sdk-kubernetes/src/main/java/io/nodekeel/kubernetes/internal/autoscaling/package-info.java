/** The API group autoscaling.x-k8s.io: ProvisioningRequests and CapacityBuffers. */
@NullMarked
package io.nodekeel.kubernetes.internal.autoscaling;

import org.jspecify.annotations.NullMarked;
