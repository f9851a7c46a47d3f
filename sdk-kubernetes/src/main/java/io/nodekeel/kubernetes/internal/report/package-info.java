/** Events, the status ConfigMap and meters. */
@NullMarked
package io.nodekeel.kubernetes.internal.report;

import org.jspecify.annotations.NullMarked;
