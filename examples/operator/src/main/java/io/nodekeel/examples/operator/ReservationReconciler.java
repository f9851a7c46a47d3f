package io.nodekeel.examples.operator;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summingInt;

import io.javaoperatorsdk.operator.api.reconciler.Cleaner;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.DeleteControl;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import io.nodekeel.engine.Brake;
import io.nodekeel.examples.operator.NodeReservation.Spec;
import io.nodekeel.kubernetes.KubernetesAutoscaler;
import java.util.Map;

/** Sets the minimum of each group that has reservations to their sum. */
final class ReservationReconciler implements Reconciler<NodeReservation>, Cleaner<NodeReservation> {
  private final KubernetesAutoscaler autoscaler;

  ReservationReconciler(KubernetesAutoscaler autoscaler) {
    this.autoscaler = autoscaler;
  }

  @Override
  public UpdateControl<NodeReservation> reconcile(
      NodeReservation reservation, Context<NodeReservation> context) {
    holdReservedNodes(context);
    return UpdateControl.noUpdate();
  }

  @Override
  public DeleteControl cleanup(NodeReservation reservation, Context<NodeReservation> context) {
    holdReservedNodes(context);
    return DeleteControl.defaultDelete();
  }

  /** One at a time, so that an older sum never replaces a newer one. */
  private synchronized void holdReservedNodes(Context<NodeReservation> context) {
    Map<String, Integer> reserved =
        context
            .getPrimaryCache()
            .list()
            .filter(reservation -> !reservation.isMarkedForDeletion())
            .map(NodeReservation::getSpec)
            .collect(groupingBy(Spec::group, summingInt(Spec::nodes)));
    autoscaler.brake(
        reserved.entrySet().stream()
            .map(group -> Brake.RELEASED.withMinSize(group.getKey(), group.getValue()))
            .reduce(Brake.RELEASED, Brake::and));
  }
}
