/** An Operator SDK host whose custom resource steers the autoscaler. */
@NullMarked
package io.nodekeel.examples.operator;

import org.jspecify.annotations.NullMarked;
